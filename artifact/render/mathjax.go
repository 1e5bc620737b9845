package render

const mathJaxFolder = "mathjax/"

// mathJaxFile stands in for MathJax 2, which notebooks load. A copy of its script alone would not
// do, as that computes the URLs of its other parts. The query names the configuration to load.
func mathJaxFile(r Ref, file string) string {
	// latest.js only asks the CDN which MathJax.js is the newest. Later majors have neither name.
	if r.Kind != Script || file != "MathJax.js" && file != "latest.js" {
		return ""
	}
	_, query := splitSuffix(r.URL)
	return mathJaxFolder + "MathJax.js" + query
}
