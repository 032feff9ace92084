package syntax

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// foreignProperties are spellings that regexp2 or other engines accept, and ripgrep refuses.
var foreignProperties = []string{
	"IsBasicLatin", "InGreek", "^L", "L&", "ALetter", "Changes_When_NFKC_Casefolded", "InCB=Linker",
	"sc=Unknown", "scx=Zzzz", "gcb=XX", "Emoji}|\\p{L", "scx=Hira}|\\p{L",
}

// listedProperties returns each name that our own lists promise.
func listedProperties() []string {
	names := strings.Fields(regexp2Properties)
	for key, values := range map[string]string{"gcb=": graphemeBreaks, "sb=": sentenceBreaks, "wb=": wordBreaks} {
		for value := range strings.FieldsSeq(values) {
			names = append(names, key+value)
		}
	}
	for alias := range strings.FieldsSeq(propertyAliases) {
		short, _, _ := strings.Cut(alias, "=")
		names = append(names, short)
	}
	return append(names, "Adlm", "scx=hira", "Script_Extensions:Old Italic")
}

func TestPropertiesAreOursAndNotALibrarys(t *testing.T) {
	t.Parallel()
	for _, name := range foreignProperties {
		if property(name) != nil {
			t.Errorf(`\p{%s} is accepted`, name)
		}
	}
	for _, name := range listedProperties() {
		if property(name) == nil {
			t.Errorf(`\p{%s} is refused`, name)
		}
	}
	for alias := range strings.FieldsSeq(scriptAliases) {
		if short, _, _ := strings.Cut(alias, "="); script(short) == nil {
			t.Errorf("there is no script for %s", alias)
		}
	}
}

func TestRipgrepAcceptsTheSameProperties(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("rg"); err != nil {
		t.Skip("needs ripgrep")
	}
	for _, name := range slices.Concat(listedProperties(), foreignProperties) {
		if strings.Contains(name, "}") {
			continue
		}
		rg := exec.Command("rg", "--no-config", "--multiline", `\p{`+name+`}`, "-")
		out, _ := rg.CombinedOutput() // Finding nothing is status 1.
		if refused := rg.ProcessState.ExitCode() == 2; refused != slices.Contains(foreignProperties, name) {
			t.Errorf(`\p{%s}: ripgrep refuses it: %t %s`, name, refused, out)
		}
	}
}
