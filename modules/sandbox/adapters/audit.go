package adapters

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// PrintAudit lists the record in home, oldest first, as a table or as JSON lines.
func PrintAudit(out, warnings io.Writer, home string, asJSON bool) error {
	all, damaged, err := readRecord(filepath.Join(home, recordFile))
	if err != nil {
		return fmt.Errorf("read the audit record: %w", err)
	}
	if damaged > 0 {
		fmt.Fprintf(warnings, "lintel: left out %d damaged lines of %s\n", damaged, filepath.Join(home, recordFile))
	}
	buffered := bufio.NewWriter(out)
	switch {
	case asJSON:
		lines := json.NewEncoder(buffered)
		for _, d := range all {
			_ = lines.Encode(d) // Flush reports it
		}
	case len(all) == 0:
		fmt.Fprintln(buffered, "Nothing has left this machine through Lintel.")
	default:
		table := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "TIME\tHOST\tSENT\tRECEIVED\tWHY")
		for _, d := range all {
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%s\n", d.Time.Local().Format(time.DateTime), plaintext.Quote(d.Host), d.Sent, d.Received, plaintext.Quote(d.Why))
		}
		_ = table.Flush()
	}
	return buffered.Flush()
}

func readRecord(path string) (all []Departure, damaged int, err error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	}
	type key struct {
		time              int64
		host, why, thread string
	}
	begun := map[key]int{}
	for line := range bytes.Lines(text) {
		var d Departure
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		} else if json.Unmarshal(line, &d) != nil || d.Time.IsZero() {
			damaged++
			continue
		}
		id := key{d.Time.UnixNano(), d.Host, d.Why, d.Thread}
		if i, ok := begun[id]; ok {
			all[i] = d
			delete(begun, id)
			continue
		}
		if d.Sent == 0 && d.Received == 0 {
			begun[id] = len(all)
		}
		all = append(all, d)
	}
	slices.SortStableFunc(all, func(a, b Departure) int { return a.Time.Compare(b.Time) })
	return all, damaged, err
}
