package io.keelmq.store.internal.simulation;

import io.keelmq.message.internal.BinaryFields;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.read.KeyQuery;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.PullResult;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.Topic;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/** Simulates a consumer that pulls and looks up messages, and checks each response against the model. */
final class SimulatedConsumer {
    /** A response that is still being sent, whose bytes must stay mapped. */
    private record InFlight(PullResult result, long startedAt) {}

    private final BrokerProcess run;
    private final StoreModel model;
    private final SeededRandom random;
    private final MessageReader reader;
    private final List<InFlight> inFlight = new ArrayList<>();
    private int outstanding;
    private boolean stopping;

    SimulatedConsumer(BrokerProcess run) {
        this.run = run;
        this.model = run.model;
        this.random = run.random;
        this.reader = run.store.reader();
    }

    boolean isWaiting() {
        return outstanding > 0;
    }

    void readSomething() {
        Topic topic = run.anyTopic();
        if (topic == null) {
            return;
        }
        QueueModel queue = run.anyQueueOf(topic);
        switch (random.below(9)) {
            case 0 -> lookUp(queue.topic, KeyQuery.Kind.KEY, random.pick(MessageModel.KEYS));
            case 1 -> lookUp(queue.topic, KeyQuery.Kind.TAG, random.pick(MessageModel.TAGS));
            case 2 -> lookUp(queue.topic, KeyQuery.Kind.UNIQUE_KEY, "U" + random.between(0, model.messages.size()));
            case 3 -> lookUp(queue.topic, random.pick(Payload.KEYS));
            case 4, 5 -> pull(queue, Math.max(0, queue.next - random.between(1, 8)), 32, null, next -> {});
            default ->
                pull(
                        queue,
                        random.between(0, (int) queue.next),
                        random.between(1, 16),
                        random.percent(25) ? random.pick(MessageModel.TAGS) : null,
                        next -> {});
        }
    }

    /** Reads a queue to its end, and adds what it finds. */
    void pullAll(QueueModel queue, long from, Set<MessageModel> found) {
        pull(queue, from, Integer.MAX_VALUE, null, response -> {
            found.addAll(response.messages());
            if (response.next() > from) {
                pullAll(queue, response.next(), found);
            }
        });
    }

    private record Pulled(List<MessageModel> messages, long next) {}

    private void pull(QueueModel queue, long from, int maxMessages, String tag, Consumer<Pulled> then) {
        long startedAt = model.now();
        LongPredicate filter = tag == null ? null : hash -> hash == tag.hashCode();
        PullQuery query = new PullQuery(
                queue.topic.name, queue.id, from, maxMessages, Integer.MAX_VALUE, new ReadFilter(filter, null, null));
        onResponse(reader.pull(query), result -> {
            List<MessageModel> served = messagesOf(result, startedAt);
            inFlight.add(new InFlight(result, startedAt));
            if (!queue.topic.mayBeDeleted) {
                compare(queue, from, tag, result.nextOffset(), served);
            }
            then.accept(new Pulled(served, result.nextOffset()));
        });
    }

    private void compare(QueueModel queue, long from, String tag, long next, List<MessageModel> served) {
        Violation.unless(next >= from, "a pull of %s at %d was sent back to %d", queue, from, next);
        int matched = 0;
        for (MessageModel message : queue.messages.subMap(from, next).values()) {
            if (matched < served.size() && served.get(matched).equals(message)) {
                Violation.unless(matched == 0 || served.get(matched - 1).id < message.id, "%s is late", message);
                matched++;
            } else if (tag == null || tag.equals(message.tag)) {
                model.missed(message, "a pull");
            }
        }
        Violation.unless(matched == served.size(), "a pull of %s from %d to %d gave %s", queue, from, next, served);
    }

    private List<MessageModel> messagesOf(PullResult result, long startedAt) {
        List<MessageModel> messages = new ArrayList<>();
        RecordView record = new RecordView();
        for (ByteBuffer slice : result.records()) {
            for (int at = 0; at < slice.limit(); at = record.end()) {
                Violation.unless(record.wrap(slice, at, slice.limit()), "a response holds no record, or was unmapped");
                messages.add(model.served(record, startedAt));
            }
        }
        return messages;
    }

    void lookUp(TopicModel topic, byte[] binaryKey) {
        lookUp(topic, KeyQuery.Kind.BINARY_KEY, BinaryFields.encodeKey(binaryKey));
    }

    void lookUp(TopicModel topic, KeyQuery.Kind kind, String key) {
        long startedAt = model.now();
        List<MessageModel> visible = new ArrayList<>();
        for (QueueModel queue : topic.queues) {
            queue.messages.headMap(reader.maxOffset(topic.name, queue.id)).values().stream()
                    .filter(message -> key.equals(keyOf(message, kind)))
                    .forEach(visible::add);
        }
        KeyQuery query = new KeyQuery(topic.name, kind, key, 0, Long.MAX_VALUE, Integer.MAX_VALUE);
        onResponse(reader.byKey(query), result -> {
            Set<MessageModel> found = new HashSet<>();
            RecordView record = new RecordView();
            for (byte[] bytes : result.records()) {
                Violation.unless(record.wrap(ByteBuffer.wrap(bytes), 0, bytes.length), "a look-up gave no record");
                MessageModel message = model.served(record, startedAt);
                Violation.unless(key.equals(keyOf(message, kind)), "%s does not have the key %s", message, key);
                Violation.unless(found.add(message), "a look-up gave %s twice", message);
            }
            visible.stream()
                    .filter(message -> !found.contains(message))
                    .forEach(message -> model.missed(message, "a look-up"));
        });
    }

    private static String keyOf(MessageModel message, KeyQuery.Kind kind) {
        return switch (kind) {
            case KEY -> message.key;
            case TAG -> message.tag;
            case BINARY_KEY -> message.payload.key == null ? null : BinaryFields.encodeKey(message.payload.key);
            case UNIQUE_KEY -> message.properties.get("UNIQ_KEY");
        };
    }

    /** No disk fault excuses a failed read. */
    private <T> void onResponse(CompletableFuture<T> response, Consumer<T> receiver) {
        outstanding++;
        run.onResponse(response, (value, failure) -> {
            outstanding--;
            if (failure == null) {
                receiver.accept(value);
            } else if (!stopping) {
                throw new Violation("a read failed: " + failure, failure);
            }
        });
    }

    /** Checks the responses in flight once more, and closes them. */
    void closeResponses() {
        for (InFlight response : inFlight) {
            messagesOf(response.result(), response.startedAt());
            response.result().close();
        }
        inFlight.clear();
    }

    /** From now on, the reads that still wait may fail. */
    void expectStop() {
        stopping = true;
    }
}
