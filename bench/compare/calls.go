package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// namesDrawn is the size of each sample of names.
const namesDrawn = 60

var (
	sourceExtensions = strings.Fields(".c .cc .cpp .cs .go .java .js .kt .php .py .rb .rs .swift .ts")
	// codeLine is indented, which leaves out most definitions, and is no comment.
	codeLine   = regexp.MustCompile(`(?m)^[ \t]+[^ \t\n*/#].*`)
	calledName = regexp.MustCompile(`\b([A-Za-z_]\w*)\(`)
	notCalls   = strings.Fields("if for while switch return sizeof func function catch")
)

// A callsRow is one way to search for a sample of names.
type callsRow struct {
	work                   string
	names                  []string
	wholeWord              bool
	overRipgrep, overZoekt target
}

func (b *bench) goCallSites() (err error) {
	onGo := *b
	if onGo.tree, err = goSourceTree(); err != nil {
		return err
	}
	return onGo.callSites()
}

// callSites searches for names that the tree's code calls, which is what agents mostly ask for.
func (b *bench) callSites() error {
	sources, err := b.mainSources()
	if err != nil {
		return err
	}
	seed := cmp.Or(b.seed, rand.Uint64N(1e9)+1)
	random := rand.New(rand.NewPCG(seed, 0))
	names, namesErr := drawCalledNames(random, sources, namesDrawn, func(string) bool { return true })
	short, shortErr := drawCalledNames(random, sources, namesDrawn, func(name string) bool { return len(name) >= 2 && len(name) <= 4 })
	if err := errors.Join(namesErr, shortErr); err != nil {
		return err
	}
	printRow(fmt.Sprintf("%d names from `*%s` files, `-seed %d`", namesDrawn, filepath.Ext(sources[0]), seed), "", "", "", "", true)
	zoekt, err := b.serveZoekt()
	if err != nil {
		return err
	}
	defer zoekt.stop()
	return b.withIndex(func(s *server) error {
		for _, row := range []callsRow{
			{"whole words", names, true, 150, 1.5},
			{"the same as substrings", names, false, noTarget, 1},
			{"whole words of 2 to 4 letters", short, true, 30, noTarget},
		} {
			if err := b.raceNames(s, zoekt, row); err != nil {
				return err
			}
		}
		return nil
	})
}

// mainSources lists the files in the tree's commonest language, in a fixed order.
func (b *bench) mainSources() ([]string, error) {
	paths, err := program(b.tree, "rg", "--files", "--null", "--sort", "path").paths()
	if err != nil {
		return nil, err
	}
	byExtension := map[string][]string{}
	for _, path := range paths {
		if extension := filepath.Ext(path); slices.Contains(sourceExtensions, extension) {
			byExtension[extension] = append(byExtension[extension], filepath.Join(b.tree, path))
		}
	}
	if len(byExtension) == 0 {
		return nil, fmt.Errorf("%s holds no source files", b.tree)
	}
	return slices.MaxFunc(slices.Collect(maps.Values(byExtension)), func(a, b []string) int { return len(a) - len(b) }), nil
}

// drawCalledNames draws distinct names, each from a random call in a random file.
func drawCalledNames(random *rand.Rand, sources []string, count int, wanted func(name string) bool) ([]string, error) {
	var drawn []string
	for _, i := range random.Perm(len(sources)) {
		data, err := os.ReadFile(sources[i])
		if err != nil {
			return nil, err
		}
		var called []string
		for _, line := range codeLine.FindAllString(string(data), -1) {
			for _, call := range calledName.FindAllStringSubmatch(line, -1) {
				if name := call[1]; wanted(name) && !slices.Contains(notCalls, name) {
					called = append(called, name)
				}
			}
		}
		if len(called) == 0 {
			continue
		}
		if name := called[random.IntN(len(called))]; !slices.Contains(drawn, name) {
			drawn = append(drawn, name)
		}
		if len(drawn) == count {
			return drawn, nil
		}
	}
	return nil, errors.New("the tree calls too few names")
}

// raceNames prints the geometric means of a row. Each round goes through all
// the names, so that no search finds its data left in the processor's caches by its last run.
func (b *bench) raceNames(s, zoekt *server, row callsRow) error {
	var trials []trial
	var ripgrep []time.Duration
	zoektDiffers := 0
	for _, name := range row.names {
		q, zoektPattern := query{pattern: name}, name
		if row.wholeWord {
			q.flags, zoektPattern = []string{"-w"}, `\b`+name+`\b`
		}
		args := searchArgs(b.tree, q)
		peer := b.ripgrepLikeServer(append(q.args(), "--line-number", "--null")...)
		lines, err := s.checkPage(args, peer)
		if err != nil {
			return err
		}
		took, err := timed(peer.run)()
		if err != nil {
			return err
		}
		zoektLines, _, err := askZoekt(zoekt, zoektPattern)
		if err != nil {
			return err
		}
		if zoektLines != lines {
			zoektDiffers++
		}
		ripgrep = append(ripgrep, took)
		trials = append(trials, timed(s.doJSON("search_files", encode(args))), func() (time.Duration, error) {
			_, took, err := askZoekt(zoekt, zoektPattern)
			return took, err
		})
	}
	took, err := medians(b.runs, trials...)
	if err != nil {
		return err
	}
	var ours, zoekts []time.Duration
	for pair := range slices.Chunk(took, 2) {
		ours, zoekts = append(ours, pair[0]), append(zoekts, pair[1])
	}
	zoektName := "Zoekt"
	if zoektDiffers > 0 {
		zoektName = fmt.Sprintf("Zoekt (another count for %d names)", zoektDiffers)
	}
	printRatio(row.work, geometricMean(ours), "rg", geometricMean(ripgrep), row.overRipgrep)
	printRatio(row.work, geometricMean(ours), zoektName, geometricMean(zoekts), row.overZoekt)
	return nil
}

// checkPage checks that search_files counts the lines that peer prints, and
// that its first page holds only such lines. It returns their number.
func (s *server) checkPage(args object, peer command) (lines int, err error) {
	args = maps.Clone(args)
	args["output_format"] = "json"
	reply, err := s.call("search_files", args)
	if err != nil {
		return 0, err
	}
	// The page's lines are struck off as peer prints them: a path, a NUL, a number and a colon.
	page := map[string]bool{}
	for _, hit := range gjson.Get(reply, "matches").Array() {
		page[hit.Get("file").Str+"\x00"+strconv.FormatInt(hit.Get("line").Int(), 10)] = true
	}
	shown := len(page)
	err = peer.pipe(func(_ int, out io.Reader) error {
		return eachLine(out, func(line []byte) {
			lines++
			path, rest, _ := strings.Cut(string(line), "\x00")
			number, _, _ := strings.Cut(rest, ":")
			delete(page, path+"\x00"+number)
		})
	})
	if total := int(gjson.Get(reply, "total_matches").Int()); err == nil && (total != lines || len(page) > 0 || shown == 0) {
		err = fmt.Errorf("search_files counted %d lines for %v and showed %d; %q printed %d, without %d of those shown", total, args, shown, peer.args, lines, len(page))
	}
	return lines, err
}
