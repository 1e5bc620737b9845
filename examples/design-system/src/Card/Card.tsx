import type { ReactNode } from "react";
import styles from "./Card.module.css";

export interface CardProps {
  /** What the card is about. */
  title: string;
  /** Sits opposite the title: usually a Badge. */
  aside?: ReactNode;
  /** Buttons, with the primary one last. */
  actions?: ReactNode;
  children?: ReactNode;
}

/** Holds one subject, with the actions that belong to it. */
export function Card({ title, aside, actions, children }: CardProps) {
  return (
    <section className={styles.card}>
      <header>
        <h3>{title}</h3>
        {aside}
      </header>
      {children}
      {actions && <footer>{actions}</footer>}
    </section>
  );
}
