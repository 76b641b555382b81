package io.keelmq.store.internal.simulation;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.support.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Simulates a producer that sends messages, and records each acknowledgement in the model. */
final class SimulatedProducer {
    private final BrokerProcess run;
    private final StoreModel model;
    private final SeededRandom random;
    private final AppendBatch batch;
    private final MessageDraft draft = new MessageDraft();
    /** A sender may still use a topic that has been deleted since. */
    private Topic lastTopic;

    SimulatedProducer(BrokerProcess run) {
        this.run = run;
        this.model = run.model;
        this.random = run.random;
        this.batch = run.store.appender().newBatch();
    }

    /** Appends a few requests together, some of them batches of up to this many messages. */
    void send(int maxBatch) {
        List<List<MessageModel>> requests = new ArrayList<>();
        List<Boolean> sync = new ArrayList<>();
        batch.clear();
        for (int rest = random.between(1, 3); rest > 0; rest--) {
            Topic topic = random.percent(20) ? lastTopic : run.anyTopic();
            if (topic != null) {
                lastTopic = topic;
                sync.add(topic.config().flushMode().orElse(run.config.flush().mode()) == FlushMode.SYNC_FLUSH);
                requests.add(stage(topic, random.percent(50) ? 1 : random.between(1, maxBatch)));
            }
        }
        boolean mustRefuse = run.faults.fileFlushFailed();
        CompletableFuture<Void> response = run.store.appender().append(batch);
        run.faults.requireAlive();
        long now = model.now();
        boolean promisesFlush = false;
        for (int i = 0; i < requests.size(); i++) {
            if (batch.refusal(i) == null) {
                Violation.unless(!mustRefuse, "a send was accepted after a failed flush");
                stored(requests.get(i), i, sync.get(i), response.isCompletedExceptionally() ? ModelWrite.NEVER : now);
                promisesFlush |= sync.get(i);
            } else {
                // If erasing a partial write cannot be flushed, a power loss may bring it back.
                boolean inDoubt = !mustRefuse && run.faults.fileFlushFailed();
                refused(requests.get(i), batch.refusal(i), inDoubt ? ModelWrite.NEVER : now);
            }
        }
        long flushedAt = promisesFlush ? now : ModelWrite.LONG_AGO;
        run.onResponse(response, (nothing, failure) -> {
            if (failure == null) {
                model.flushed(flushedAt);
            } else {
                run.faults.requireDiskFault(failure);
            }
        });
    }

    private List<MessageModel> stage(Topic topic, int count) {
        QueueModel queue = run.anyQueueOf(topic);
        batch.begin(topic, queue.id);
        List<MessageModel> request = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int extraBytes = random.below(count == 1 && random.percent(25) ? 4200 : 40);
            MessageModel message = new MessageModel(model.messages.size(), queue, Integer.BYTES + extraBytes, random);
            message.storeTimeMillis = run.machine.epochMillis();
            model.messages.add(message);
            request.add(message);
            batch.add(message.writeTo(draft));
        }
        return request;
    }

    private void stored(List<MessageModel> request, int index, boolean sync, long writtenAt) {
        QueueModel queue = request.get(0).queue;
        Violation.unless(queue.topic.deletedAt == ModelWrite.NEVER, "the deleted %s took a message", queue);
        Violation.unless(
                batch.queueOffset(index) == queue.next,
                "%s gave out offset %d instead of %d",
                queue,
                batch.queueOffset(index),
                queue.next);
        for (int i = 0; i < request.size(); i++) {
            MessageModel message = request.get(i);
            message.offset = queue.next++;
            message.position = batch.position(index, i);
            message.writtenAt = writtenAt;
            message.hiddenUntilFlushed = sync && !queue.topic.isChanging;
            queue.messages.put(message.offset, message);
        }
    }

    private void refused(List<MessageModel> request, Refusal refusal, long goneAt) {
        int mostBytes = request.stream().mapToInt(MessageModel::maxRecordBytes).sum();
        boolean justified =
                switch (refusal.reason()) {
                    case TOO_LARGE -> mostBytes + 200 > run.config.sizes().logFileBytes() / 8 * 7;
                    case NO_SUCH_TOPIC -> request.get(0).queue.topic.mayBeDeleted;
                    case DISK_FULL -> run.mayBeFull;
                    case STOPPED -> run.faults.flushFailed();
                    case NOT_LEADER -> false;
                };
        Violation.unless(justified, "a send was refused for no reason: %s", refusal);
        request.forEach(message -> message.goneSince(goneAt));
    }
}
