package bundle_test

import "testing"

func TestStyledComponentsAreSelectors(t *testing.T) {
	for name, source := range map[string]string{
		"readable": `export default function (tag, options) {
			var own;
			if (options !== undefined) {
				own = options.target;
			}
			return function () {
				// a remark
				var args = arguments;
				var styles = tag.__emotion_styles;
				return { args, styles, __emotion_forwardProp: null, className: () => own, toString: () => "." + own };
			};
		}`,
		"minified": `export default function(t,$){var o;$!==void 0&&(o=$.target);return function(){var a=arguments,s=t.__emotion_styles;` +
			`return{a,s,__emotion_forwardProp:null,className:()=>o,toString:()=>"."+o}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			newRepo(t, files{
				"node_modules/theming/package.json": `{"name": "theming"}`,
				"node_modules/theming/index.js":     source,
				"src/index.ts": `import styled from "theming"; const div = styled("div");
					export const a = div(), b = div(), compiled = styled("p", {target: "e1"})()`,
			}).expect(`[String(m.a) === "." + m.a.className(), String(m.a) === String(m.b), String(m.compiled)]`, `[true,false,".e1"]`)
		})
	}
}
