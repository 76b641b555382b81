package io.keelmq.store.internal.checkpoint;

import io.keelmq.commitlog.internal.disk.ParallelIo;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.QueueState;
import io.keelmq.consumequeue.internal.QueueStorage;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Writes and flushes the ConsumeQueues that have grown since the last checkpoint. */
public record QueuePersister(QueueStorage storage, ProgressListener progress) {
    private record Grown(ConsumeQueue queue, long end) implements QueueStorage.QueueFlush {
        @Override
        public void flush(Set<Path> directories) throws IOException {
            queue.flush(end, directories);
        }
    }

    /**
     * Makes each queue durable up to its state, and returns how many had grown.
     *
     * @param urgent whether a start or stop is waiting. Then it uses several threads, and reports its progress
     */
    int persist(List<ConsumeQueue> queues, List<QueueState> states, BooleanSupplier urgent) throws IOException {
        List<Grown> grown = new ArrayList<>();
        for (int i = 0; i < queues.size(); i++) {
            if (queues.get(i).needsFlush(states.get(i).next())) {
                grown.add(new Grown(queues.get(i), states.get(i).next()));
            }
        }
        ParallelIo.forEach(
                grown,
                () -> urgent.getAsBoolean() ? storage.parallelism() : 1,
                done -> {
                    if (urgent.getAsBoolean()) {
                        progress.reportQueues("Writing the queues", done, grown.size());
                    }
                },
                each -> each.queue().write());
        if (urgent.getAsBoolean() && !grown.isEmpty()) {
            progress.reportQueues("Flushing the queues", 0, grown.size());
        }
        storage.flush(grown);
        grown.forEach(each -> each.queue().markFlushed(each.end()));
        return grown.size();
    }
}
