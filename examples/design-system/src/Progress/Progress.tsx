import { type Tone, toneColor } from "../tone";
import styles from "./Progress.module.css";

export interface ProgressProps {
  /** What is being measured. */
  label: string;
  /** From 0 to 100. */
  value: number;
  /** Warning or danger when a limit is near. */
  tone?: Tone;
}

/** Shows how much of a task is done, or of a quota used. */
export function Progress({ label, value, tone = "accent" }: ProgressProps) {
  return (
    <label className={styles.progress}>
      {label}
      <span className={styles.value}>{value}%</span>
      <progress className={styles.bar} style={toneColor(tone)} max={100} value={value} />
    </label>
  );
}
