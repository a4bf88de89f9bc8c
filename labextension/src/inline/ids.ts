export const CommandIDs = {
  approve: 'jupyter-agent:approve',
  approveRest: 'jupyter-agent:approve-rest',
  deny: 'jupyter-agent:deny',
  showRequest: 'jupyter-agent:show-request',
  review: 'jupyter-agent:review',
  next: 'jupyter-agent:next-change',
  previous: 'jupyter-agent:previous-change',
  keep: 'jupyter-agent:keep-change',
  revert: 'jupyter-agent:revert-change',
  keepAll: 'jupyter-agent:keep-all',
  undoTurn: 'jupyter-agent:undo-turn',
  closeReview: 'jupyter-agent:close-review',
  fix: 'jupyter-agent:fix-cell',
  explain: 'jupyter-agent:explain-cell',
  edit: 'jupyter-agent:edit-cell',
  follow: 'jupyter-agent:follow',
  allowDesktop: 'jupyter-agent:allow-desktop-notifications'
} as const;

/** The keys that run a command now, as the user's platform writes them. */
export type KeysOf = (command: string) => string | undefined;
