import { importRoute } from "../../qa/importing/routes.ts";
import { createPageGuards } from "../../web/guards.ts";
import { actionRoutes } from "../../web/qa/actions.ts";
import { askRoutes } from "../../web/qa/ask.tsx";
import { closingRoutes } from "../../web/qa/closing.tsx";
import { commentRoutes } from "../../web/qa/comments.tsx";
import { deletingRoutes } from "../../web/qa/deleting.tsx";
import { presentDraft } from "../../web/qa/drafts.tsx";
import { editingRoutes } from "../../web/qa/editing.tsx";
import { flagRoutes } from "../../web/qa/flags.tsx";
import { inboxRoutes } from "../../web/qa/inbox.tsx";
import { profileRoute } from "../../web/qa/profile.tsx";
import { questionListRoutes } from "../../web/qa/question-lists.tsx";
import { questionRoute } from "../../web/qa/question-route.tsx";
import { revisionRoutes } from "../../web/qa/revisions.tsx";
import { sitemapRoute } from "../../web/qa/sitemap.ts";
import { topicRoutes } from "../../web/qa/topics.tsx";
import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

// The lists go first, so that a topic called "edit" is not taken for an action on the question "tagged".
const PAGES = [
  questionListRoutes,
  askRoutes,
  actionRoutes,
  commentRoutes,
  editingRoutes,
  revisionRoutes,
  deletingRoutes,
  closingRoutes,
  flagRoutes,
  topicRoutes,
  inboxRoutes,
  profileRoute,
];

/** Wired before the web feature, whose error page would drop a refused form's text. */
export function qaPagesFeature(services: Services): Feature {
  const guards = createPageGuards(services);
  return {
    routes: [
      ...PAGES.flatMap((routesOf) => routesOf(services.qa, guards, services.marks)),
      questionRoute(services, guards),
      sitemapRoute(services, guards),
      importRoute(services),
    ],
    presentProblem: presentDraft(services.config),
  };
}
