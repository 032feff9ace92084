package grepflags

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Parse reads a command line, without the program's name. If configPath is not
// empty, the flags in that file go before the others. A file that cannot be
// read is passed to warn and left out.
func Parse(args []string, configPath string, warn func(error)) (*Settings, error) {
	s := defaults()
	if err := s.parse(args); err != nil {
		return nil, err
	}
	if configPath == "" || s.noConfig || s.Action >= ShortHelp {
		return s, nil
	}
	config, err := readConfig(configPath)
	if err != nil {
		warn(fmt.Errorf("%s: %w", ConfigEnv, err))
		return s, nil
	}
	s = defaults()
	s.ConfigPath = configPath
	if err := s.parse(config); err != nil {
		return nil, fmt.Errorf("%s: %w", configPath, err)
	}
	return s, s.parse(args)
}

// A parser holds the arguments that are still to be read.
type parser struct {
	*Settings
	rest []string
}

func (s *Settings) parse(args []string) error {
	p := parser{s, args}
	for len(p.rest) > 0 {
		var err error
		switch arg := p.next(); {
		case arg == "--":
			s.Args = append(s.Args, p.rest...)
			return nil
		case strings.HasPrefix(arg, "--"):
			err = p.long(arg)
		case len(arg) > 1 && arg[0] == '-':
			err = p.shorts(arg[1:])
		default:
			s.Args = append(s.Args, arg)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) next() string {
	arg := p.rest[0]
	p.rest = p.rest[1:]
	return arg
}

func (p *parser) long(arg string) error {
	spelled, value, attached := strings.Cut(arg, "=")
	name := spelled[2:]
	f := find(func(f *flag) bool { return name != "" && (f.long == name || f.alias == name || f.negation == name) })
	switch {
	case f == nil:
		return unknownFlag(name)
	case f.arg != "" && name != f.negation:
		return p.withValue(f, spelled, value, attached)
	case attached:
		return fmt.Errorf("%s takes no value, but was given %q", spelled, value)
	case name == f.negation:
		f.turn(p.Settings, false)
		return nil
	}
	return p.apply(f, spelled, "")
}

// shorts reads a run of one-letter flags, of which the last may take a value.
func (p *parser) shorts(letters string) error {
	for letters != "" {
		r, size := utf8.DecodeRuneInString(letters)
		spelled := "-" + letters[:size]
		letters = letters[size:]
		f := find(func(f *flag) bool { return r != 0 && rune(f.short) == r })
		switch {
		case f == nil:
			return fmt.Errorf("unrecognized flag %s (to search for text that starts with a dash, put -e before it)", spelled)
		case f.arg != "":
			return p.withValue(f, spelled, strings.TrimPrefix(letters, "="), letters != "")
		case strings.HasPrefix(letters, "="):
			return fmt.Errorf("%s takes no value, but was given %q", spelled, letters[1:])
		case r == 'h':
			p.act(ShortHelp)
		case r == 'V':
			p.act(ShortVersion)
		default:
			if err := p.apply(f, spelled, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *parser) withValue(f *flag, spelled, value string, attached bool) error {
	if !attached {
		if len(p.rest) == 0 {
			return fmt.Errorf("missing value for flag %s", spelled)
		}
		value = p.next()
	}
	if choices := strings.Fields(f.choices); len(choices) > 0 && !slices.Contains(choices, value) {
		return fmt.Errorf("error parsing flag %s: %q is not one of %s", spelled, value, strings.Join(choices, ", "))
	}
	return p.apply(f, spelled, value)
}

func (p *parser) apply(f *flag, spelled, value string) error {
	if f.set == nil {
		f.turn(p.Settings, true)
	} else if err := f.set(p.Settings, value); err != nil {
		return fmt.Errorf("error parsing flag %s: %w", spelled, err)
	}
	return nil
}

func find(is func(*flag) bool) *flag {
	for f := range allFlags() {
		if is(f) {
			return f
		}
	}
	return nil
}
