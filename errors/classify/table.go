package classify

import (
	"math/bits"
	"slices"
	"sync"
)

// A row gives the phrases that mean one kind of failure, separated by commas. See [parseTerms] for
// how a phrase is written.
type row struct {
	kind    kind
	on      statusClass // the statuses that the row may overrule, in tables for HTTP
	phrases string
}

// A table finds the first of its rows that a text matches.
type table struct {
	rows  []row
	index func() *index
}

// A rowSet has a bit for each row of a table.
type rowSet uint64

const (
	maxRows    = 64
	usualWords = 96 // a list of a fixed size can stay on the stack
)

func newTable(rows ...row) table {
	if len(rows) > maxRows {
		panic("classify: a table has more rows than a rowSet has bits")
	}
	allRows = append(allRows, rows...)
	return table{rows, sync.OnceValue(func() *index { return newIndex(rows) })}
}

// allRows has the rows of every table, and onUse hears of each phrase that decides. They let a test
// find the phrases that no case needs.
var (
	allRows []row
	onUse   func(phrase string)
)

func used(phrase string) bool {
	if onUse != nil {
		onUse(phrase)
	}
	return true
}

// find returns the kind of the first row that matches, or nil.
func (t table) find(words []string, class statusClass) kind { return t.first(t.matching(words, class)) }

// first returns the kind of the first of the rows, or nil.
func (t table) first(rows rowSet) kind {
	if rows == 0 {
		return nil
	}
	return t.rows[bits.TrailingZeros64(uint64(rows))].kind
}

// has reports whether any of the rows is of one of the kinds.
func (t table) has(rows rowSet, kinds ...kind) bool {
	for ; rows != 0; rows &= rows - 1 {
		if slices.Contains(kinds, t.first(rows)) {
			return true
		}
	}
	return false
}

// matching returns every row that matches.
func (t table) matching(words []string, class statusClass) (rows rowSet) {
	if len(words) == 0 {
		return 0
	}
	var found []*phrase
	var present wordSet
	x, hashes := t.index(), make([]wordHash, 0, usualWords)
	for _, w := range words {
		h := hashOf(w)
		present.add(h)
		hashes = append(hashes, h)
	}
	try := func(phrases []*phrase, words []string) {
		for _, p := range phrases {
			if present.hasAny(p.needs) && t.rows[p.row].on&class != 0 && match(p.terms, words) {
				if rows |= 1 << p.row; onUse != nil {
					found = append(found, p)
				}
			}
		}
	}
	for i, first := range hashes {
		if x.alone.has(first) {
			try(x.phrases[pair(first, anyWord)], words[i:])
		}
		for j := i + 1; j < len(words) && x.paired.has(first); j++ {
			if x.pairs.has(mix(first, hashes[j])) {
				try(x.phrases[pair(first, hashes[j])], words[i:])
			}
			if words[j] != colon || j > i+1 { // a phrase reads past one colon
				break
			}
		}
	}
	for _, p := range found {
		if p.row == bits.TrailingZeros64(uint64(rows)) {
			onUse(p.text)
		}
	}
	return rows
}
