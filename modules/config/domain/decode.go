package domain

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const needsMapping = "must be a mapping of key: value pairs, with a space after each colon"

// Decode stores merged settings in target, which keeps whatever they leave out.
func Decode(settings Value, target reflect.Value, env Environment) error {
	return decoder{env: env}.decode(settings, target)
}

// decoder is a position in the settings. It is copied on the way down.
type decoder struct {
	env     Environment
	path    string
	literal bool
	// additive says that a list keeps the items of those that it has replaced.
	additive bool
}

func (d decoder) at(path string) decoder {
	d.path = path
	return d
}

// text gives a scalar with its variables filled in.
func (d decoder) text(value Value) (string, error) {
	if d.literal || value.final {
		return value.text, nil
	}
	text, err := d.env.substitute(value.text)
	if err != nil {
		return "", d.wrong(value, err.Error())
	}
	return text, nil
}

func (d decoder) decode(value Value, target reflect.Value) error {
	if value.kind == null {
		return nil
	}
	switch target.Kind() {
	case reflect.Interface:
		untyped, err := d.untyped(value)
		target.Set(reflect.ValueOf(&untyped).Elem())
		return err
	case reflect.Pointer:
		fresh := reflect.New(target.Type().Elem())
		if !target.IsNil() {
			fresh.Elem().Set(target.Elem())
		}
		target.Set(fresh)
		return d.decode(value, fresh.Elem())
	case reflect.Struct, reflect.Map:
		if value.kind != mapping {
			return d.wrong(value, needsMapping)
		}
		if target.Kind() == reflect.Map {
			return d.intoMap(value, target)
		}
		return d.intoStruct(value, target)
	case reflect.Slice:
		if value.kind != list {
			return d.wrong(value, "must be a list, such as [a, b]")
		}
		return d.intoSlice(value, target)
	}
	if value.kind != scalar {
		return d.wrong(value, "must be a single value; put quotes around text that has brackets, braces or colons")
	}
	text, err := d.text(value)
	if err != nil {
		return err
	}
	if err := setScalar(target, text); err != nil {
		return d.wrong(value, err.Error())
	}
	return nil
}

func (d decoder) wrong(value Value, problem string) error {
	return Invalid(value.place, "%s %s", d.path, problem)
}

func (d decoder) intoStruct(value Value, target reflect.Value) error {
	known := fields(target.Type())
	for _, key := range slices.Sorted(maps.Keys(value.entries)) {
		field, ok := known[key]
		if !ok {
			return unknownKey(d.path, key, value.entries[key], known)
		}
		tags := strings.Split(field.Tag.Get("config"), ",")
		inner := decoder{d.env, child(d.path, key), d.literal || slices.Contains(tags, "literal"), d.additive || slices.Contains(tags, "additive")}
		if err := inner.decode(value.entries[key], target.FieldByIndex(field.Index)); err != nil {
			return err
		}
	}
	return nil
}

// intoMap fills a copy, because the caller's defaults may be shared.
func (d decoder) intoMap(value Value, target reflect.Value) error {
	t := target.Type()
	merged := reflect.MakeMap(t)
	for key, element := range target.Seq2() {
		merged.SetMapIndex(key, element)
	}
	for _, name := range slices.Sorted(maps.Keys(value.entries)) {
		entry := value.entries[name]
		if entry.kind == null && t.Elem().Kind() != reflect.Interface {
			if isCollection(typeAt(t.Elem(), nil)) {
				continue
			}
			return d.wrong(entry, `has a key without a value; write key: value, or key: "" for empty text`)
		}
		key, element := reflect.ValueOf(name).Convert(t.Key()), reflect.New(t.Elem()).Elem()
		if old := merged.MapIndex(key); old.IsValid() {
			element.Set(old)
		}
		if err := d.at(child(d.path, name)).decode(entry, element); err != nil {
			return err
		}
		merged.SetMapIndex(key, element)
	}
	target.Set(merged)
	return nil
}

func (d decoder) intoSlice(value Value, target reflect.Value) error {
	if d.additive {
		value.items = slices.Concat(value.items, value.under)
	}
	target.Set(reflect.MakeSlice(target.Type(), len(value.items), len(value.items)))
	for i, item := range value.items {
		inner := d.at(fmt.Sprintf("%s[%d]", d.path, i))
		if item.kind == null {
			return inner.wrong(item, `is empty; remove it, or put quotes around "", "~" or "null"`)
		}
		if err := inner.decode(item, target.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// setScalar reads text by the target's type. Its error continues a sentence that starts with the key.
func setScalar(target reflect.Value, text string) error {
	if custom, ok := reflect.TypeAssert[encoding.TextUnmarshaler](target.Addr()); ok {
		if err := custom.UnmarshalText([]byte(text)); err != nil {
			return fmt.Errorf("is not valid: %w", err)
		}
		return nil
	}
	word := strings.ToLower(strings.TrimSpace(text))
	switch {
	case target.Kind() == reflect.String:
		target.SetString(text)
	case target.Kind() == reflect.Bool:
		yes := slices.Contains([]string{"true", "yes", "on", "1"}, word)
		if !yes && !slices.Contains([]string{"false", "no", "off", "0"}, word) {
			return errors.New("must be true or false")
		}
		target.SetBool(yes)
	case target.CanInt():
		n, err := strconv.ParseInt(strings.ReplaceAll(word, "_", ""), 10, target.Type().Bits())
		if errors.Is(err, strconv.ErrRange) {
			return errors.New("is out of range")
		} else if err != nil {
			return errors.New("must be a whole number, such as 32000")
		}
		target.SetInt(n)
	case target.CanFloat():
		n, err := strconv.ParseFloat(word, target.Type().Bits())
		if err != nil || strings.Contains(word, "n") { // nan and inf
			return errors.New("must be a number, such as 0.5")
		}
		target.SetFloat(n)
	default:
		return fmt.Errorf("has the type %s, which settings cannot hold", target.Type())
	}
	return nil
}
