export { ApiKeysPage as default } from '../../api-keys/api-keys-page';
