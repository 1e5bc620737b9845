package server_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/anishathalye/porcupine"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func (n nodes) either(i int) *client.Client { return []*client.Client{n.a.Client, n.b.Client}[i%2] }

func (n nodes) publishOn(c *client.Client, id string, base int, text string) (api.Published, error) {
	in := testserver.Input("a.md", page(text))
	in.Artifact, in.Base = id, &artifact.Base{Version: base}
	return client.Call(n.Context(), c, api.Publish, in)
}

// Of publishes from one base, one wins and the rest are stale.
func (n nodes) race() {
	id := n.a.Publish(n, "", "a.md", page("start")).ID
	for base := 1; base <= 4; base++ {
		var won atomic.Int32
		var racers sync.WaitGroup
		for i := range 6 {
			racers.Go(func() {
				if out, err := n.publishOn(n.either(i), id, base, fmt.Sprint(base, i)); err == nil && out.Head == base+1 {
					won.Add(1)
				} else if !artifact.Is(err, artifact.CodeStale) {
					n.Errorf("from %d: head %d, %v", base, out.Head, err)
				}
			})
		}
		if racers.Wait(); won.Load() != 1 {
			n.Fatalf("%d publishes from %d won", won.Load(), base)
		}
	}
}

// register is a head and the number that is its title, or a document's revision and its value.
type register struct{ version, value int }

// access is a read, or a write of value on the condition that the register is at base.
type access struct {
	write       bool
	base, value int
}

// accessed is the register after an access, or zero if a write was refused.
type accessed = register

func (n nodes) accessHead(c *client.Client, id string, in access) (accessed, error) {
	if !in.write {
		a, err := client.Call(n.Context(), c, api.GetArtifact, api.VersionInput{Target: api.Target{Artifact: id}})
		value, _ := strconv.Atoi(a.Title) // the first version's is no number, and counts as 0
		return accessed{a.Head, value}, err
	}
	publish := testserver.Input("a.md", page(strconv.Itoa(in.value)))
	publish.Artifact, publish.Base, publish.Manifest.Title = id, &artifact.Base{Version: in.base}, strconv.Itoa(in.value)
	out, err := client.Call(n.Context(), c, api.Publish, publish)
	if artifact.Is(err, artifact.CodeStale) {
		return accessed{}, nil
	}
	return accessed{out.Head, in.value}, err
}

func (n nodes) accessDocument(c *client.Client, id string, in access) (accessed, error) {
	name := api.DocumentInput{Target: api.Target{Artifact: id}, Collection: "notes", ID: "one"}
	var d api.Document
	var err error
	if base := int64(in.base); in.write {
		change := api.ChangeDocumentInput{DocumentInput: name, IfRevision: &base}
		d, err = client.Call(n.Context(), c, api.SetDocument, api.SetDocumentInput{ChangeDocumentInput: change, Data: fmt.Appendf(nil, `{"n":%d}`, in.value)})
	} else {
		d, err = client.Call(n.Context(), c, api.GetDocument, name)
	}
	if artifact.Is(err, artifact.CodeConflict) {
		return accessed{}, nil
	} else if err != nil {
		return accessed{}, err
	}
	var data struct{ N int }
	err = json.Unmarshal(d.Data, &data)
	return accessed{int(d.Revision), data.N}, err
}

// Concurrent publishes and document writes, each to either node, are linearizable.
func (n nodes) history() {
	const writers, steps = 4, 40
	id := n.a.Publish(n, "", "a.md", page("start")).ID
	document, err := n.accessDocument(n.a.Client, id, access{write: true})
	n.check(err)
	initial := []register{{version: 1}, document}
	kinds := []func(*client.Client, string, access) (accessed, error){n.accessHead, n.accessDocument}
	var histories [2][writers][]porcupine.Operation
	var clock atomic.Int64
	var running sync.WaitGroup
	for w := range writers {
		running.Go(func() {
			random, seen := rand.New(rand.NewPCG(1, uint64(w))), slices.Clone(initial)
			for step := range steps {
				kind := random.IntN(2)
				in := access{random.IntN(2) == 0, seen[kind].version, 1 + w*steps + step}
				called := clock.Add(1)
				out, err := kinds[kind](n.either(random.IntN(2)), id, in)
				if err != nil {
					n.Error(err)
					return
				}
				histories[kind][w] = append(histories[kind][w], porcupine.Operation{ClientId: w, Input: in, Output: out, Call: called, Return: clock.Add(1)})
				if out.version != 0 {
					seen[kind] = out
				}
			}
		})
	}
	running.Wait()
	for kind, name := range []string{"publishes", "document writes"} {
		model := porcupine.Model{Init: func() any { return initial[kind] }, Step: stepRegister}
		if history := slices.Concat(histories[kind][:]...); !porcupine.CheckOperations(model, history) {
			n.Errorf("the %s are not linearizable: %+v", name, history)
		}
	}
}

func stepRegister(state, input, output any) (legal bool, next any) {
	r, _ := state.(register)
	in, _ := input.(access)
	out, _ := output.(accessed)
	switch {
	case !in.write:
		return out == r, r
	case in.base != r.version:
		return out == accessed{}, r
	}
	return out.version > r.version && out.value == in.value, out
}
