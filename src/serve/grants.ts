/** What `--allow` can grant. */
export const GRANTS = ["kill", "focus", "launch"] as const;
export type Grant = (typeof GRANTS)[number];
