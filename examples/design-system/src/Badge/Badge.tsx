import type { ReactNode } from "react";
import { type Tone, toneColor } from "../tone";
import styles from "./Badge.module.css";

export interface BadgeProps {
  /** What kind of state it is. */
  tone?: Tone;
  /** One or two words. */
  children: ReactNode;
}

/** Names the state that something is in. */
export function Badge({ tone = "accent", children }: BadgeProps) {
  return (
    <span className={styles.badge} style={toneColor(tone)}>
      {children}
    </span>
  );
}
