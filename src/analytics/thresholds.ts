/** Counts about fewer people than this come close to telling what each of them read. It holds for groups and audiences. */
export const LEAST_CROWD = 5;

/** A page or a search is listed only when this many different people are behind it. */
export const LEAST_PEOPLE = 3;
