package domain

import "strings"

// findCommands lists what -exec and its kin would run.
func findCommands(words []word) (commands [][]word) {
	for i := 0; i < len(words); i++ {
		if among(words[i].text, "-exec -execdir -ok -okdir") {
			end := findCommandEnd(words, i)
			if end > i+1 {
				commands = append(commands, fillIn(words[i+1:end], "{}", false))
			}
			i = end
		}
	}
	return commands
}

func findCommandEnd(words []word, start int) int {
	for i := start + 1; i < len(words); i++ {
		if words[i].text == ";" || words[i].text == "+" && words[i-1].text == "{}" {
			return i
		}
	}
	return len(words)
}

// findReads reports whether find itself only reads. What it runs is judged as a command of its own.
func findReads(words []word) bool {
	const (
		plain = "-H -L -P -E -a -and -o -or -not -print -print0 -ls -prune -quit -empty -depth -xdev -mount -follow -daystart " +
			"-readable -writable -executable -true -false -nouser -nogroup -noleaf"
		valued = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype -maxdepth " +
			"-mindepth -size -perm -user -group -uid -gid -links -inum -samefile -newer -anewer -cnewer -newermt -mtime -mmin " +
			"-atime -amin -ctime -cmin -fstype -printf"
	)
	for i := 0; i < len(words); i++ {
		switch w := words[i]; {
		case w.loose:
			return false
		case among(w.text, valued):
			// A value that the shell multiplies would shift what follows, and so would a pattern that looks like an action.
			if i++; i == len(words) || words[i].loose || strings.HasPrefix(words[i].text, "-") && (varies(words[i]) || among(words[i].text, "-exec -execdir -ok -okdir")) {
				return false
			}
		case w.text == "-exec":
			for end := findCommandEnd(words, i); i < end; i++ {
				if varies(words[i]) { // it could turn out to be the semicolon
					return false
				}
			}
		case strings.HasPrefix(w.text, "-") && !among(w.text, plain):
			return false
		}
	}
	return true
}
