package bundle

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// emotionStyled finds, in Emotion's styled whether minified or not, the variable that holds the option "target",
// the options, and the start of the function that makes one component.
var emotionStyled = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)([\w$]+)\s*=\s*([\w$]+)\.target\b.{0,600}?return function\s*\(\)\s*\{()[^{}]{0,200}\barguments\b[^{}]{0,200}__emotion_styles`)
})

// targetStyledComponents gives each of Emotion's components a class of its own, which lets it be a selector in another's
// styles. A repo leaves that to a plugin of Babel or swc, and neither runs here. Packages such as Storybook's theming
// have a copy of Emotion inside, so it is known by its text. Lines keep their numbers.
func targetStyledComponents(text string) string {
	if !strings.Contains(text, "__emotion_forwardProp") {
		return text
	}
	at := emotionStyled().FindStringSubmatchIndex(text)
	if at == nil {
		return text
	}
	target, options, body := text[at[2]:at[3]], text[at[4]:at[5]], at[6]
	// The count is shared, since a page may have several copies.
	const count = `globalThis[Symbol.for("offprint.styled")]`
	return text[:body] + fmt.Sprintf(`var %s=%s?.target??"styled-"+(%s=(%[3]s??0)+1);`, target, options, count) + text[body:]
}
