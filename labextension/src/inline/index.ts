/** The agent in the notebook: proposals in place, marks and review, and asking about a cell. */

import type { JupyterFrontEnd, JupyterFrontEndPlugin } from '@jupyterlab/application';
import { ICommandPalette, IToolbarWidgetRegistry } from '@jupyterlab/apputils';
import { INotebookTracker, type NotebookPanel } from '@jupyterlab/notebook';
import { ISettingRegistry } from '@jupyterlab/settingregistry';
import { IStatusBar } from '@jupyterlab/statusbar';
import { CommandRegistry } from '@lumino/commands';

import type { IRequest } from '../card/protocol';
import { PendingRequests } from '../card/state/pending';
import { ICardServices } from '../card/views/services';
import { Answering } from './answering';
import { addCellCommands, addRequestCommands, addReviewCommands } from './commands';
import { CommandIDs } from './ids';
import { type IInlineOptions, InlineNotebook } from './notebook';
import { markTitle, Notices, statusItem } from './page/attention';
import { Sight } from './page/sight';
import type { ISettings } from './settings';
import { changesButton, followButton } from './views/Toolbar';

const ID = 'jupyter-agent:inline';

async function activate(
  app: JupyterFrontEnd,
  services: ICardServices,
  tracker: INotebookTracker,
  registry: ISettingRegistry,
  toolbars: IToolbarWidgetRegistry,
  palette: ICommandPalette | null,
  statusBar: IStatusBar | null
): Promise<void> {
  const { commands, shell } = app;
  const sight = new Sight(new PendingRequests(services.connection));
  // A notebook may be restored before the settings have loaded. Until then, all of them are off.
  let settings = {} as ISettings;
  const options: IInlineOptions = {
    services,
    sight,
    settings: () => settings,
    keysOf: command => {
      const binding = commands.keyBindings.find(bound => bound.command === command);
      return binding && CommandRegistry.formatKeystroke(binding.keys);
    },
    send: (notebook, text, attachments) =>
      commands.execute('jupyter-agent:send', { notebook, text, attachments })
  };

  const notebooks = new WeakMap<NotebookPanel, InlineNotebook>();
  const inlineOf = (panel: NotebookPanel): InlineNotebook =>
    notebooks.get(panel) ?? notebooks.set(panel, new InlineNotebook(panel, options)).get(panel)!;
  const current = (): InlineNotebook | undefined => {
    const panel = tracker.currentWidget;
    return panel && panel === shell.currentWidget ? inlineOf(panel) : undefined;
  };
  tracker.forEach(inlineOf);
  tracker.widgetAdded.connect((_, panel) => inlineOf(panel));
  for (const [name, button] of Object.entries({ changes: changesButton, follow: followButton })) {
    toolbars.addFactory<NotebookPanel>('Notebook', `jupyter-agent-${name}`, panel =>
      button(inlineOf(panel))
    );
  }

  const answering = new Answering(app, services, sight, current);
  addRequestCommands(commands, answering, sight);
  addReviewCommands(commands, current, services.reveal);
  addCellCommands(commands, current);
  Object.values(CommandIDs).forEach(command => palette?.addItem({ command, category: 'Agent' }));

  const goTo = (request: IRequest): void => void answering.goTo(request);
  markTitle(sight);
  new Notices(sight, options.settings, goTo);
  statusBar?.registerStatusItem(ID, {
    item: statusItem(sight, goTo),
    align: 'left',
    rank: 1000,
    // A narrow window shows only the items with a priority.
    priority: 1,
    isActive: () => sight.requests.length > 0,
    activeStateChanged: sight.pending.changed
  });

  const stored = await registry.load(ID);
  const adopt = (): void => {
    settings = stored.composite as unknown as ISettings;
    tracker.forEach(panel => inlineOf(panel).redraw());
  };
  stored.changed.connect(adopt);
  adopt();
}

export const inlinePlugin: JupyterFrontEndPlugin<void> = {
  id: ID,
  description: 'Shows an agent’s proposals and changes in the notebook’s cells.',
  autoStart: true,
  requires: [ICardServices, INotebookTracker, ISettingRegistry, IToolbarWidgetRegistry],
  optional: [ICommandPalette, IStatusBar],
  activate
};
