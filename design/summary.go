package design

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// summaryRows keeps a summary well within the size of a comment on a pull request.
const summaryRows = 50

// Summary describes a review in Markdown, for a pull request. grades has an item for each change, or is nil.
func Summary(review Review, grades []*Grade, url string) string {
	counts := map[ChangeKind]int{}
	var open, settled []string
	for i, c := range review.Changes {
		counts[c.Kind]++
		var grade *Grade
		if i < len(grades) {
			grade = grades[i]
		}
		state, isOpen := standing(c, grade)
		row := fmt.Sprintf("| %s | %s | %s | %s |\n", cell(c.Component), cell(c.Name), c.Kind, state)
		if isOpen {
			open = append(open, row)
		} else {
			settled = append(settled, row)
		}
	}
	var tally []string
	for _, kind := range []ChangeKind{Changed, Added, Removed, Broken} {
		if counts[kind] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[kind], kind))
		}
	}

	var b strings.Builder
	b.WriteString("### Design review\n\n")
	switch {
	case len(tally) == 0:
		b.WriteString("No preview looks different.")
	case len(open) == 0:
		fmt.Fprintf(&b, "%s. Nothing is waiting.", strings.Join(tally, ", "))
	default:
		fmt.Fprintf(&b, "%s. **%d to resolve.**", strings.Join(tally, ", "), len(open))
	}
	if url != "" {
		fmt.Fprintf(&b, " [Open the review](%s)", url)
	}
	b.WriteString("\n")
	rows := slices.Concat(open, settled)
	if len(rows) > 0 {
		b.WriteString("\n| Component | Preview | Change | State |\n|---|---|---|---|\n")
		b.WriteString(strings.Join(rows[:min(len(rows), summaryRows)], ""))
	}
	if len(rows) > summaryRows {
		fmt.Fprintf(&b, "\nAnd %d more.\n", len(rows)-summaryRows)
	}
	return b.String()
}

// standing says where a change stands, and whether that holds the sync back.
func standing(c Change, grade *Grade) (state string, open bool) {
	switch {
	case c.Kind == Broken && c.Problem != nil:
		return cell(c.Problem.String()), !c.Accepted
	case c.Kind == Broken:
		return "does not render", !c.Accepted
	case c.Kind == Added:
		return "new", false
	case c.Accepted:
		return "accepted by the sync", false
	case grade == nil:
		return "waiting for a grade", true
	case grade.Accepted:
		return "accepted by " + cell(grade.Actor.String()), false
	}
	return "rejected by " + cell(grade.Actor.String()), true
}

// cell writes text as a code span, in which a forge finds no markup, mention or link.
func cell(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r):
			return ' '
		case r == '`':
			return '\''
		case r == '|':
			return '¦'
		}
		return r
	}, fmt.Sprintf("%.160s", text))
	return "` " + text + " `"
}
