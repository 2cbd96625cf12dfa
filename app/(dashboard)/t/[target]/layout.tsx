export { DialogHost as default } from "@/components/invalidation/DialogHost";
