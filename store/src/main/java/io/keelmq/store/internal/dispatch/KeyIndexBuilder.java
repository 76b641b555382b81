package io.keelmq.store.internal.dispatch;

import io.keelmq.indexfile.internal.KeyBatch;
import io.keelmq.indexfile.internal.KeyIndex;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.DispatchHandler;

/** Adds the keys of each dispatched message to the key index. */
public final class KeyIndexBuilder implements DispatchHandler {
    private final KeyIndex index;
    private final KeyBatch keys = new KeyBatch();

    public KeyIndexBuilder(KeyIndex index) {
        this.index = index;
    }

    @Override
    public void apply(RecordView message) {
        keys.add(message);
        if (keys.isLarge()) {
            endRound();
        }
    }

    @Override
    public void endRound() {
        index.add(keys);
        keys.clear();
    }
}
