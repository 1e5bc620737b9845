export type Tone = "accent" | "success" | "warning" | "danger";

export const toneColor = (tone: Tone) => ({ color: `var(--tide-${tone})` });
