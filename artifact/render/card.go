package render

import (
	_ "embed"
	"fmt"
	"strings"

	"golang.org/x/net/html"

	"github.com/offprint-dev/offprint/artifact"
)

// cardStyle goes in the page itself, since an HTML page has no stylesheet of ours.
//
//go:embed card.css
var cardStyle string

// cardClass marks a card. web/page/runtime-decisions.ts adds its state.
const cardClass = "offprint-decision"

// card is a decision as the page shows it. The answer is given in the viewer.
func card(d artifact.Decision, attributes string) string {
	var b strings.Builder
	fmt.Fprintf(&b, `<div class="%s" role="group" aria-label="Decision" data-decision="%s"%s><p>%s</p><ul>`,
		cardClass, d.ID, attributes, html.EscapeString(d.Question))
	for _, o := range d.Options {
		fmt.Fprintf(&b, `<li data-option="%s">%s`, html.EscapeString(o.ID), html.EscapeString(o.Label))
		if o.Description != "" {
			fmt.Fprintf(&b, ` <small>%s</small>`, html.EscapeString(o.Description))
		}
		b.WriteString("</li>")
	}
	return b.String() + "</ul></div>"
}

// addCards puts a card before each decision that is a script element, and returns what <head> needs for the page's cards.
func (s *scanner) addCards(page *source) (head string) {
	cards := 0
	for _, b := range s.blocks {
		if b.Kind != decisionJSON || cards == artifact.MaxDecisions {
			continue
		}
		if d, err := b.decision(); err == nil {
			page.replace(b.at, b.at, card(d, ""))
			cards++
		}
	}
	if cards == 0 && !s.hasCards {
		return ""
	}
	return "<style>" + cardStyle + "</style>"
}
