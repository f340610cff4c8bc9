package adapters

import (
	"io"
	"net/url"

	version "github.com/lintel/lintel/modules/version/contract"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

// writeSARIF leaves out what is baselined, which code hosts would show as open alerts.
func writeSARIF(w io.Writer, r run) error {
	type object = map[string]any
	text := func(s string) object { return object{"text": s} }
	rules, results, notifications := []object{}, []object{}, []object{}
	for _, rule := range domain.Rules() {
		rules = append(rules, object{"id": rule.ID, "shortDescription": text(rule.ID), "fullDescription": text(rule.Help), "help": text(rule.Remedy)})
	}
	for _, a := range r.annotations() {
		level, region := "error", object{"startLine": a.Line}
		if a.advice {
			level = "note"
		}
		if a.Source != "" {
			region["snippet"] = text(a.Source)
		}
		results = append(results, object{
			"ruleId": a.Rule, "level": level, "message": text(a.Message + ". Fix: " + a.Fix + "."),
			"partialFingerprints": object{"archcheck/v1": a.Fingerprint},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": (&url.URL{Path: a.File}).String(), "uriBaseId": "%SRCROOT%"}, "region": region,
			}}},
		})
	}
	for _, line := range r.Unchecked {
		notifications = append(notifications, object{"level": "error", "message": text(line)})
	}
	return encode(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{"name": "archcheck", "version": version.Running().Number, "rules": rules}}, "results": results,
			"invocations": []object{{"executionSuccessful": len(r.Unchecked) == 0, "toolExecutionNotifications": notifications}},
		}},
	})
}
