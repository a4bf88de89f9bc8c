import { ILabShell, ILayoutRestorer, type JupyterFrontEndPlugin } from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { IEditorLanguageRegistry } from '@jupyterlab/codemirror';
import { INotebookTracker } from '@jupyterlab/notebook';
import { ISettingRegistry } from '@jupyterlab/settingregistry';

import { cellFinder } from '../card/mounts/cells';
import { reveal } from '../card/mounts/reveal';
import type { ICardServices } from '../card/views/services';
import { IAgentConnection } from '../connection';
import { addCommands } from './commands';
import { createHost } from './host';
import { Store } from './state/store';
import type { ISettings } from './views/host';
import { PanelWidget } from './widget';

const ID = 'jupyter-agent:panel';

function watchSettings(registry: ISettingRegistry): Store<ISettings> {
  // Until the user's wishes are known, nothing goes along unasked.
  const store = new Store<ISettings>({
    sendWith: 'Enter',
    attachActiveCell: false,
    attachSelection: false
  });
  void registry.load(ID).then(settings => {
    const read = (): void => store.set(settings.composite);
    settings.changed.connect(read);
    read();
  });
  return store;
}

export const panelPlugin: JupyterFrontEndPlugin<void> = {
  id: ID,
  description: "Shows the active notebook's conversation with the agent in the right sidebar.",
  autoStart: true,
  requires: [IAgentConnection, IEditorLanguageRegistry, INotebookTracker, ISettingRegistry],
  optional: [ICommandPalette, ILayoutRestorer, ILabShell],
  activate: (
    app,
    connection: IAgentConnection,
    languages: IEditorLanguageRegistry,
    tracker: INotebookTracker,
    registry: ISettingRegistry,
    palette: ICommandPalette | null,
    restorer: ILayoutRestorer | null,
    labShell: ILabShell | null
  ) => {
    const settings = watchSettings(registry);
    const services: ICardServices = {
      connection,
      languages,
      findCells: cellFinder(tracker),
      reveal: (notebook, cell) => reveal(app, tracker, notebook, cell)
    };
    const panel = new PanelWidget(services, () => createHost(app, connection, tracker, settings));
    app.shell.add(panel, 'right', { rank: 50, type: 'Agent' });
    restorer?.add(panel, panel.id);
    addCommands(app, panel, palette, labShell !== null);
  }
};
