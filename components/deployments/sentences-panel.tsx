import { CappedList } from "@/components/ui/capped-list";
import { Panel } from "@/components/ui/panel";

export const SentencesPanel = ({ title, sentences }: { title: string; sentences: string[] }) =>
  sentences.length > 0 && (
    <Panel title={title}>
      <CappedList values={[...new Set(sentences)]} most={8} className="space-y-1 px-4 py-3 wrap-anywhere">
        {(text) => <li key={text}>{text}</li>}
      </CappedList>
    </Panel>
  );
