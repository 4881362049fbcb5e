export interface DemoPost {
  body: string;
  votes: number;
  against?: number;
  /** By default, someone from the team that writes the space. */
  by?: string;
  comments?: string[];
}

export interface DemoQuestion extends DemoPost {
  title: string;
  topics: string;
  /** Before the demo's first start. */
  hoursAgo: number;
  answers?: (DemoPost & { accepted?: boolean })[];
  /** The title of the question that it was closed as a duplicate of. */
  repeats?: string;
}
