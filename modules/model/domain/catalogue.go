package domain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
)

// DefaultWindow is the window of a model that nothing is known of.
const DefaultWindow = 128_000

// listing is one model, or with a final * every model whose name starts so and that has no earlier row.
type listing struct {
	id                    string
	window, output        int // thousands of tokens
	in, out, read, write  float64
	efforts               string
	sees, patches, script bool
}

const (
	toHigh  = "low medium high"
	toXHigh = toHigh + " xhigh"
	toMax   = toXHigh + " max"
)

// A GPT window stops at 272,000 tokens: the older models take no more input, and the newer ones charge more for it.
var catalogue = [...]listing{
	{"gpt-6.1-sol", 272, 128, 2, 10, 0.1, 2.5, toMax, true, true, true},
	{"gpt-6.1-terra", 272, 128, 1, 5, 0.05, 1.25, toMax, true, true, true},
	{"gpt-6-astra", 272, 128, 10, 50, 1, 12.5, toMax, true, true, true},
	{"gpt-6-sol", 272, 128, 2, 10, 0.2, 2.5, "none " + toMax, true, true, true},
	{"gpt-6-luna", 272, 128, 0.1, 0.5, 0.01, 0.125, "none " + toMax, true, true, true},
	{"gpt-5.6-sol", 272, 128, 4, 20, 0.4, 5, "none " + toMax, true, true, true},
	{"gpt-5.6-terra", 272, 128, 2, 12, 0.2, 2.5, "none " + toMax, true, true, true},
	{"gpt-5.6-luna", 272, 128, 0.2, 1.2, 0.02, 0.25, "none " + toMax, true, true, true},
	{"gpt-5.5", 272, 128, 5, 30, 0.5, 0, toXHigh, true, true, false},
	{"gpt-5.4", 272, 128, 2.5, 15, 0.25, 0, toXHigh, true, true, false},
	{"gpt-5.4-mini", 272, 128, 0.75, 4.5, 0.075, 0, toXHigh, true, true, false},
	{"gpt-5.3-codex", 272, 128, 1.75, 14, 0.175, 0, toHigh, true, true, false},
	{"gpt-5.2", 272, 128, 1.75, 14, 0.175, 0, toHigh, true, true, false},
	{"gpt-5.1", 272, 128, 1.25, 10, 0.125, 0, toHigh, true, true, false},
	{"gpt-5", 272, 128, 1.25, 10, 0.125, 0, "minimal " + toHigh, true, true, false},
	{"gpt-5-mini", 272, 128, 0.25, 2, 0.025, 0, toHigh, true, true, false},
	{"gpt-4.1", 1000, 32, 2, 8, 0.5, 0, "", true, false, false},
	{"gpt-4o", 128, 16, 2.5, 10, 1.25, 0, "", true, false, false},
	{"o3", 200, 100, 2, 8, 0.5, 0, toHigh, true, false, false},
	{"gpt-6*", 272, 128, 0, 0, 0, 0, toMax, true, true, true},
	{"gpt-5*", 272, 128, 0, 0, 0, 0, toHigh, true, true, false},
	{"gpt-4*", 128, 16, 0, 0, 0, 0, "", true, false, false},

	{"claude-sonnet-5-5", 1000, 128, 2, 10, 0.1, 2.5, toMax, true, false, false},
	{"claude-opus-5-5", 1000, 128, 4, 20, 0.2, 5, toMax, true, false, false},
	{"claude-fable-5-1", 1000, 128, 10, 50, 0.25, 12.5, toMax, true, false, false},
	{"claude-fable-5", 1000, 128, 10, 50, 1, 12.5, toMax, true, false, false},
	{"claude-opus-5", 1000, 128, 5, 25, 0.5, 6.25, toMax, true, false, false},
	{"claude-sonnet-5", 1000, 128, 2, 10, 0.2, 2.5, toMax, true, false, false},
	{"claude-opus-4-8", 1000, 128, 5, 25, 0.5, 6.25, toMax, true, false, false},
	{"claude-opus-4-7", 1000, 128, 5, 25, 0.5, 6.25, toMax, true, false, false},
	{"claude-opus-4-6", 200, 128, 5, 25, 0.5, 6.25, toHigh + " max", true, false, false},
	{"claude-sonnet-4-6", 200, 128, 3, 15, 0.3, 3.75, toHigh + " max", true, false, false},
	{"claude-opus-4-5", 200, 64, 5, 25, 0.5, 6.25, "", true, false, false},
	{"claude-sonnet-4-5", 200, 64, 3, 15, 0.3, 3.75, "", true, false, false},
	{"claude-haiku-4-5", 200, 64, 1, 5, 0.1, 1.25, "", true, false, false},
	{"claude-opus-4*", 200, 32, 0, 0, 0, 0, "", true, false, false},
	{"claude-sonnet-4*", 200, 64, 0, 0, 0, 0, "", true, false, false},
	{"claude-*", 200, 64, 0, 0, 0, 0, toMax, true, false, false},

	{"glm-5.3", 1000, 131, 1.4, 4.4, 0.26, 0, "low high max", false, false, false},
	{"glm-5.3-flash", 1000, 131, 0.15, 0.5, 0.03, 0, "low high max", true, false, false},
	{"glm-5.2", 1000, 131, 0, 0, 0, 0, "none high xhigh", false, false, false},
	{"glm-5.1", 204, 65, 1.4, 4.4, 0.26, 0, "", false, false, false},
	{"glm-5", 204, 65, 1, 3.2, 0.2, 0, "", false, false, false},
	{"glm-4.7", 204, 98, 0.6, 2.2, 0.11, 0, "", false, false, false},

	{"deepseek-v4-pro", 1000, 384, 0.435, 0.87, 0.003625, 0, "none low high max", false, false, false},
	{"deepseek-v4-flash", 1000, 384, 0.14, 0.28, 0.0028, 0, "none low high max", true, false, false},

	{"gemini-4-argon", 1048, 65, 2, 10, 0.1, 0, toHigh, true, false, false},
	{"gemini-3.8-flash", 1048, 65, 0.75, 3.75, 0.075, 0, toHigh, true, false, false},
	{"gemini-2.5-pro", 1048, 65, 1.25, 10, 0.125, 0, toHigh, true, false, false},
	{"gemini-*", 1048, 65, 0, 0, 0, 0, toHigh, true, false, false},
}

// plainName leaves out what gateways add to a model's name or spell in their own way.
func plainName(id string) string {
	return strings.ReplaceAll(strings.ToLower(id[strings.LastIndex(id, "/")+1:]), ".", "-")
}

// Lookup gives what the catalogue knows of a model, or of the one that it is a dated snapshot of.
func Lookup(id string) model.Traits {
	id, _, _ = strings.Cut(plainName(id), "-20")
	for _, l := range catalogue {
		if prefix, wild := strings.CutSuffix(plainName(l.id), "*"); id != prefix && (!wild || !strings.HasPrefix(id, prefix)) {
			continue
		}
		traits := model.Traits{
			ContextWindow: l.window * 1000, MaxOutput: l.output * 1000, Efforts: strings.Fields(l.efforts),
			Vision: &l.sees, Patches: &l.patches, CodeMode: &l.script,
		}
		if l.in > 0 {
			traits.Price = &model.Price{Input: l.in, Output: l.out, CacheRead: l.read, CacheWrite: l.write}
		}
		return traits
	}
	return model.Traits{}
}

// Listed names the catalogue's models of a family.
func Listed(family Family) (ids []string) {
	for _, l := range catalogue {
		if FamilyOf(l.id) == family && !strings.HasSuffix(l.id, "*") {
			ids = append(ids, l.id)
		}
	}
	return ids
}

// Override returns known with the parts that set has.
func Override(known, set model.Traits) model.Traits {
	if set.Efforts == nil {
		set.Efforts = known.Efforts
	}
	set.ContextWindow, set.MaxOutput = cmp.Or(set.ContextWindow, known.ContextWindow), cmp.Or(set.MaxOutput, known.MaxOutput)
	set.Price, set.Vision = cmp.Or(set.Price, known.Price), cmp.Or(set.Vision, known.Vision)
	set.Patches, set.CodeMode = cmp.Or(set.Patches, known.Patches), cmp.Or(set.CodeMode, known.CodeMode)
	return set
}

// SearchPrice is what OpenAI and Anthropic charge for one web search, in US dollars.
const SearchPrice = 0.01

// Cost gives the price of a reply's tokens in US dollars.
func Cost(price model.Price, u protocol.Usage) float64 {
	plain := max(0, u.InputTokens-u.CachedInputTokens-u.CacheWriteInputTokens)
	return (float64(plain)*price.Input + float64(u.OutputTokens)*price.Output +
		float64(u.CachedInputTokens)*cmp.Or(price.CacheRead, price.Input) +
		float64(u.CacheWriteInputTokens)*cmp.Or(price.CacheWrite, price.Input)) / 1e6
}

// Efforts lists the reasoning efforts, least first.
var Efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// NearestEffort gives the least offered effort that is at least the wanted one, or else the greatest.
// A model whose efforts are not known gets the wanted one.
func NearestEffort(wanted string, offered []string) string {
	if wanted == "" || offered == nil || slices.Contains(offered, wanted) {
		return wanted
	}
	nearest, reached := "", !slices.Contains(Efforts, wanted)
	if reached {
		return wanted // for the provider to take or to refuse by name
	}
	for _, effort := range Efforts {
		reached = reached || effort == wanted
		if slices.Contains(offered, effort) {
			if nearest = effort; reached {
				break
			}
		}
	}
	return nearest
}
