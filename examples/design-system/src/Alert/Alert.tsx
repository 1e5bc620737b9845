import type { ReactNode } from "react";
import { type Tone, toneColor } from "../tone";
import styles from "./Alert.module.css";

export interface AlertProps {
  /** What happened, in a few words. */
  title: string;
  /** Danger interrupts a screen reader; the others wait their turn. */
  tone?: Tone;
  /** What to do about it. */
  children?: ReactNode;
}

/** Tells what has just happened, beside the place where it did. */
export function Alert({ title, tone = "accent", children }: AlertProps) {
  return (
    <div role={tone === "danger" ? "alert" : "status"} className={styles.alert} style={toneColor(tone)}>
      <strong>{title}</strong>
      <div className={styles.detail}>{children}</div>
    </div>
  );
}
