import type { JupyterFrontEnd } from '@jupyterlab/application';
import { Notification } from '@jupyterlab/apputils';
import type { Cell } from '@jupyterlab/cells';

import type { IDecision } from '../card/protocol';
import type { ICardServices } from '../card/views/services';
import type { Answering } from './answering';
import { explainIcon, sparkIcon } from './icons';
import { CommandIDs } from './ids';
import type { InlineNotebook } from './notebook';
import type { Sight } from './page/sight';
import type { Review } from './state/review';

type Commands = JupyterFrontEnd['commands'];
/** The notebook that is in front. */
type Current = () => InlineNotebook | undefined;

export function addRequestCommands(commands: Commands, answering: Answering, sight: Sight): void {
  const answers: [string, string, IDecision][] = [
    [CommandIDs.approve, 'Approve the Request', { decision: 'approve' }],
    [
      CommandIDs.approveRest,
      'Approve the Rest of the Turn',
      { decision: 'approve', rest_of_turn: true }
    ],
    [CommandIDs.deny, 'Deny the Request', { decision: 'deny' }]
  ];
  for (const [id, label, decision] of answers) {
    commands.addCommand(id, {
      label,
      caption: 'A request that is not on screen is shown, and not answered',
      isEnabled: () => answering.nearby.length > 0,
      execute: () => answering.answer(decision)
    });
  }
  commands.addCommand(CommandIDs.showRequest, {
    label: 'Go to the Waiting Request',
    isEnabled: () => sight.requests.length > 0,
    execute: () => {
      const [request] = [...answering.nearby, ...sight.requests];
      return request && answering.goTo(request);
    }
  });
  commands.addCommand(CommandIDs.allowDesktop, {
    label: 'Allow Desktop Notifications from the Agent',
    isEnabled: () => !!window.Notification && window.Notification.permission !== 'granted',
    execute: async () => {
      if ((await window.Notification.requestPermission()) === 'denied') {
        const message = 'The browser blocks notifications here. Allow them in its site settings.';
        Notification.warning(message, { autoClose: false });
      }
    }
  });
}

export function addReviewCommands(
  commands: Commands,
  current: Current,
  reveal: ICardServices['reveal']
): void {
  const hasChanges = (): boolean => !!current()?.placed().length;
  commands.addCommand(CommandIDs.review, {
    label: 'Review the Agent’s Changes',
    describedBy: {
      args: {
        type: 'object',
        properties: { notebook: { type: 'string' }, turn: { type: 'string' } }
      }
    },
    isEnabled: ({ notebook }) => !!notebook || hasChanges(),
    execute: async args => {
      const { notebook, turn } = args as { notebook?: string; turn?: string };
      if (notebook) {
        await reveal(notebook);
      }
      // Notebook 7 opens another notebook in a browser tab of its own.
      const inline = current();
      if (
        inline &&
        inline.panel.context.localPath === (notebook ?? inline.panel.context.localPath)
      ) {
        await inline.changes.loaded();
        inline.review.open(turn ?? null);
      }
    }
  });
  commands.addCommand(CommandIDs.keepAll, {
    label: 'Keep All the Agent’s Changes',
    caption: 'Clears the marks, and changes no cell',
    isEnabled: hasChanges,
    execute: () => current()?.review.keepAll()
  });
  commands.addCommand(CommandIDs.undoTurn, {
    label: 'Undo the Agent’s Turn',
    caption: 'The turn under review, or else the latest. The kernel is not rewound.',
    isEnabled: hasChanges,
    execute: () => {
      const inline = current();
      if (inline && !inline.review.current) {
        const placed = new Set(inline.placed());
        inline.review.open(inline.changes.all.findLast(change => placed.has(change))?.turn ?? null);
      }
      return inline?.review.undoTurn();
    }
  });
  const steps: [string, string, (review: Review) => unknown][] = [
    [CommandIDs.next, 'Next Change', review => review.step(1)],
    [CommandIDs.previous, 'Previous Change', review => review.step(-1)],
    [CommandIDs.keep, 'Keep This Change', review => review.keep()],
    [CommandIDs.revert, 'Revert This Change', review => review.revert()],
    [CommandIDs.closeReview, 'Close the Review', review => review.close()]
  ];
  for (const [id, label, act] of steps) {
    commands.addCommand(id, {
      label,
      isEnabled: () => !!current()?.review.scope,
      execute: () => current() && act(current()!.review)
    });
  }
}

export function addCellCommands(commands: Commands, current: Current): void {
  const activeCell = (): Cell | undefined => current()?.panel.content.activeCell ?? undefined;
  const onCell = (act: (inline: InlineNotebook, cell: Cell) => void) => () => {
    const cell = activeCell();
    return cell && act(current()!, cell);
  };
  const failed = (): boolean =>
    !!activeCell() && current()!.failures.cells.has(activeCell()!.model);
  commands.addCommand(CommandIDs.fix, {
    label: 'Fix with Agent',
    icon: sparkIcon,
    isEnabled: failed,
    isVisible: ({ menu }) => !menu || failed(),
    execute: onCell(({ asker }, { model }) => asker.fix(model.id))
  });
  commands.addCommand(CommandIDs.explain, {
    label: ({ toolbar }) => (toolbar ? '' : 'Explain This Cell'),
    caption: 'Ask the agent to explain this cell',
    icon: explainIcon,
    isEnabled: () => !!activeCell(),
    execute: onCell(({ asker }, { model }) => asker.explain(model.id))
  });
  commands.addCommand(CommandIDs.edit, {
    label: 'Edit This Cell with Agent…',
    isEnabled: () => !!activeCell(),
    execute: onCell((inline, cell) => inline.promptForEdit(cell))
  });
  commands.addCommand(CommandIDs.follow, {
    label: 'Follow the Agent',
    caption: 'Scroll to where the agent works, until you scroll or type',
    isEnabled: () => !!current(),
    isToggled: () => !!current()?.follower.following,
    execute: () => {
      const follower = current()?.follower;
      return follower && (follower.following = !follower.following);
    }
  });
}
