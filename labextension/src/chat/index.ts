export { ContinueButton, Linked } from './Continue';
export { continueInSlack } from './continuing';
export { Slack } from './Slack';
export { chatPlugin } from './plugin';
