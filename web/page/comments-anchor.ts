// What the viewer and a page say to each other about comments: places, and never words or names.

/** Matches api.Anchor. */
export interface Anchor {
  path?: string;
  quote?: string;
  prefix?: string;
  suffix?: string;
  nth?: number;
  tag?: string;
  attribute?: string;
  value?: string;
  component?: string;
  preview?: string;
}

/** The topic "comments": all that the page is to show. */
export interface Marks {
  anchors: [key: string, anchor: Anchor][];
  active: string;
  /** Scroll to the active one. */
  reveal: boolean;
  selecting: boolean;
  picking: boolean;
}

export const ATTRIBUTES = ["id", "alt", "aria-label", "name", "src"];
export const MAX_QUOTE = 2000;
