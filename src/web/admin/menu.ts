interface MenuEntry {
  label: string;
  /** After `/o/:org`. */
  path: string;
  /** The organisation's admins see every entry. */
  forSpaceAdmins?: true;
}

export const ADMIN_MENU: Record<string, MenuEntry[]> = {
  Access: [
    { label: "Spaces", path: "/admin/spaces", forSpaceAdmins: true },
    { label: "Groups", path: "/admin/groups" },
    { label: "People", path: "/admin/people" },
    { label: "Page restrictions", path: "/admin/pages", forSpaceAdmins: true },
    { label: "Check access", path: "/admin/access", forSpaceAdmins: true },
  ],
  Insight: [
    { label: "Analytics", path: "/admin/analytics", forSpaceAdmins: true },
    { label: "Experiments", path: "/admin/experiments" },
  ],
  Organisation: [
    { label: "Settings", path: "/admin/settings" },
    { label: "Sign-in", path: "/admin/sign-in" },
    { label: "API keys", path: "/admin/keys" },
    { label: "Audit log", path: "/admin/audit" },
  ],
};
