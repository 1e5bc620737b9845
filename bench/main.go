// Command bench measures Offprint against its targets, each beside a floor
// taken in the same run, and prints a Markdown table.
//
//	go run ./bench [flags] [suite...]
//
// It builds the commands from the working tree, talks only to servers that it
// starts on loopback, and removes all that it wrote but the design suite's peer,
// which npm installs in the user's cache folder.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// suite is a group of rows that share their set-up.
type suite struct {
	name  string
	needs []need
	run   func(context.Context, *lab) ([]row, error)
}

func suites() []suite {
	return []suite{
		{"publish", []need{program("nginx"), program("tar"), program("curl"), program("sync")}, publishSuite},
		{"serve", []need{program("nginx"), program("wrk")}, serveSuite},
		{"watch", []need{procFS}, watchSuite},
		{"review", []need{program("wrk")}, reviewSuite},
		{"memory", []need{procFS}, memorySuite},
		{"company", []need{program("wrk"), program("sync")}, withEngines(companySuite)},
		{"scale", []need{procFS, program("sync")}, scaleOnSQLite},
		{"scale-postgres", []need{procFS, program("sync")}, withEngines(scaleOnPostgres)},
		{"agents", []need{program("sync")}, agentsSuite},
		{"workflow", []need{procFS}, workflowSuite},
		{"plugins", []need{program("sync")}, pluginsSuite},
		{"operations", []need{program("git")}, operationsSuite},
		{"large", nil, largeSuite},
		{"design", []need{procFS, newNode, program("npm")}, designSuite},
		{"viewer", []need{chromium}, viewerSuite},
	}
}

// options are the flags.
type options struct {
	rounds, watchers, commits int
	artifacts, items          int
	each                      bool
	load, timeout             time.Duration
	seed                      uint64
	scratch, publisher        string
	components                []int
	repos                     []string
}

func main() {
	if len(os.Args) == 3 && os.Args[1] == asPlugin {
		benchPlugin(os.Args[2]).Main()
	}
	if len(os.Args) == 2 && os.Args[1] == asHelper {
		helper().Main()
	}
	log.SetFlags(0)
	var o options
	// The system's temporary folder may be in memory, where fsync is free.
	cache, _ := os.UserCacheDir()
	flag.IntVar(&o.rounds, "rounds", 7, fmt.Sprintf("rounds to take each median from (operations: at most %d)", tripRounds))
	flag.DurationVar(&o.load, "load", 2*time.Second, "length of each run of wrk, in whole seconds")
	flag.IntVar(&o.watchers, "watchers", 10_000, "sockets that watch one artifact")
	flag.IntVar(&o.commits, "commits", 100, "commits that they are sent")
	flag.IntVar(&o.artifacts, "artifacts", 100_000, "artifacts, of 10 versions each, on the scale suites' server")
	flag.IntVar(&o.items, "items", 5000, "versions and threads on the operations suite's crowded server, which sets the number of all else")
	flag.BoolVar(&o.each, "each", false, "give each step of the operations suite a row, in place of each area's slowest")
	flag.DurationVar(&o.timeout, "timeout", 30*time.Minute, "time after which a suite is given up")
	flag.Uint64Var(&o.seed, "seed", 0, "seed of the sites (default: a new one)")
	flag.StringVar(&o.scratch, "dir", cache, "`folder` to work under, on the disk to be measured")
	flag.StringVar(&o.publisher, "publisher", "", "`binary` to measure, with designsync beside it (default: build the working tree)")
	flag.Func("components", "`number` of components in a generated design system; repeatable (default: 50 and 500, unless -repo is given)", func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < len(kinds()) {
			return fmt.Errorf("it is a number from %d", len(kinds()))
		}
		o.components = append(o.components, n)
		return nil
	})
	flag.Func("repo", "installed `checkout` with a Storybook, a copy of which the design suite times; repeatable", func(dir string) error {
		o.repos = append(o.repos, dir)
		_, err := storybookDir(dir)
		return err
	})
	flag.Usage = func() {
		log.Print("Usage: go run ./bench [flags] [suite...]\n\nSuites (default: all):")
		for _, s := range suites() {
			log.Print("  ", s.name)
		}
		log.Print("\nFlags:")
		flag.PrintDefaults()
	}
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err == nil && (min(o.rounds, o.watchers, o.commits) < 1 || o.load < time.Second || o.artifacts <= fewArtifacts) {
		err = fmt.Errorf("-rounds, -watchers and -commits are at least 1, -load at least 1s, and -artifacts above %d", fewArtifacts)
	}
	if err == nil && o.items < 10*fewItems {
		err = fmt.Errorf("-items is at least %d", 10*fewItems)
	}
	if err != nil {
		log.Print(err)
		flag.Usage()
		os.Exit(2)
	}
	if len(o.components)+len(o.repos) == 0 {
		o.components = []int{50, 500}
	}
	if o.seed == 0 {
		o.seed = rand.Uint64()
	}
	if err := run(o, chosen); err != nil {
		log.Fatal(err)
	}
}

func choose(names []string) (chosen []suite, err error) {
	all := suites()
	if len(names) == 0 {
		return all, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(all, func(s suite) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no suite %q (flags go before suites)", name)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// roundsTaken says what the chosen suites made of -rounds.
func roundsTaken(rounds int, chosen []suite) string {
	medians := func(n int) string {
		if n == 1 {
			return "single rounds"
		}
		return fmt.Sprintf("medians of %d rounds", n)
	}
	if rounds == 1 || !slices.ContainsFunc(chosen, func(s suite) bool { return s.name == "operations" }) {
		return medians(rounds)
	}
	trips := medians(min(rounds, tripRounds)) + ", but one for maintenance and the slow link"
	if len(chosen) == 1 {
		return trips
	}
	return medians(rounds) + " (operations: " + trips + ")"
}

// run prints the rows that could be measured, and returns why the others could not.
func run(o options, chosen []suite) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l, err := newLab(ctx, o)
	if err != nil {
		return err
	}
	defer os.RemoveAll(l.root)

	var rows []row
	var failures []error
	for _, s := range chosen {
		log.Printf("Measuring %s", s.name)
		start := time.Now()
		measured, err := l.measure(ctx, s)
		log.Printf("  took %.0f s", time.Since(start).Seconds())
		rows = append(rows, measured...)
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s was not measured: %w", s.name, err))
		}
	}
	fmt.Print(table(rows))
	fmt.Printf("\n%s/%s, %d cores, %s; %s; seed %d.\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), strings.Replace(runtime.Version(), "go", "Go ", 1), roundsTaken(o.rounds, chosen), o.seed)
	return errors.Join(failures...)
}
