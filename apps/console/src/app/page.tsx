export { OverviewPage as default } from '../namespaces/overview-page';
