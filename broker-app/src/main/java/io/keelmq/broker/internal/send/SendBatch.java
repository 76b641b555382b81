package io.keelmq.broker.internal.send;

import io.keelmq.broker.internal.network.Connection;
import io.keelmq.broker.internal.network.Loop;
import io.keelmq.broker.internal.network.Reply;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.stats.Traffic;
import io.keelmq.broker.internal.topics.SendTarget;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.request.SendResponse;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.support.Refusal;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The sends that one event loop appends with one write, and their answers, which leave in one buffer for each
 * connection. Small reads of several connections share a batch.
 */
public final class SendBatch {
    /** From here on a write's fixed cost no longer matters. */
    private static final int LARGE_BYTES = 128 << 10;

    /** Sooner if a force follows, as the disk can then work while more is read. */
    private static final int LARGE_FORCED_BYTES = 32 << 10;

    private static final int FULL_BYTES = 512 << 10;
    private static final int MAX_SENDS = 1024;
    private static final int MAX_ECHOED_KEY_BYTES = 128;
    /** Of an answer's header, all but the offset ids takes less than this. */
    private static final int ANSWER_BYTES = 2048;

    private final Appender appender;
    private final Traffic traffic;
    private final AppendBatch records;
    private final AwaitedForces forces;
    private final byte[] offsetIdPrefix;
    private final int maxMessagesPerSend;
    private final ByteSink answers = new ByteSink();
    private final ByteSink uniqueKeys = new ByteSink();
    // By the index of the send in the batch:
    private final Connection[] connections = new Connection[MAX_SENDS];
    private final int[] opaques = new int[MAX_SENDS];
    private final boolean[] oneWay = new boolean[MAX_SENDS];
    private final boolean[] onDisk = new boolean[MAX_SENDS];
    private final int[] queueIds = new int[MAX_SENDS];
    private final int[] keyEnds = new int[MAX_SENDS];

    private final @Nullable String[] recallHandles = new String[MAX_SENDS];
    private int sends;
    private boolean forced;
    private long startNanos;

    public SendBatch(Loop loop, Appender appender, Host storeHost, Duration forceTimeout, Traffic traffic) {
        this.traffic = traffic;
        this.appender = appender;
        records = appender.newBatch();
        forces = new AwaitedForces(loop, forceTimeout);
        offsetIdPrefix = ByteSink.ascii(storeHost.offsetIdPrefix());
        maxMessagesPerSend = (FrameLayout.MAX_HEADER_BYTES - ANSWER_BYTES)
                / (storeHost.offsetId(0).length() + 1);
    }

    /** As many as there is room for in the answer. */
    int maxMessagesPerSend() {
        return maxMessagesPerSend;
    }

    void begin(Request request, SendTarget target, int queueId, PropertyBuffer properties) {
        begin(request, target, queueId, properties, target.topic(), queueId);
    }

    /** For a message that waits before it enters its queue. */
    void beginWaiting(
            Request request,
            SendTarget target,
            int queueId,
            PropertyBuffer properties,
            Topic waiting,
            int kind,
            @Nullable String recallHandle) {
        begin(request, target, queueId, properties, waiting, kind);
        recallHandles[sends - 1] = recallHandle;
    }

    private void begin(
            Request request,
            SendTarget target,
            int queueId,
            PropertyBuffer properties,
            Topic storedIn,
            int storedQueueId) {
        if (sends > 0 && forced != target.isForced() && connections[sends - 1] != request.connection()) {
            append(); // nobody waits for a force that only another client asked for
        }
        if (sends == 0) {
            startNanos = System.nanoTime();
        }
        forced = target.isForced() || (forced && sends > 0);
        records.begin(storedIn, storedQueueId, target.topic());
        recallHandles[sends] = null;
        connections[sends] = request.connection();
        opaques[sends] = request.frame().opaque();
        oneWay[sends] = request.frame().isOneWay();
        onDisk[sends] = target.isForced();
        queueIds[sends] = queueId;
        if (properties.has(PropertyName.UNIQ_KEY)) {
            int from = properties.valueFrom(PropertyName.UNIQ_KEY);
            int to = properties.valueTo(PropertyName.UNIQ_KEY);
            uniqueKeys.put(properties.bytes(), from, to - from <= MAX_ECHOED_KEY_BYTES ? to : from);
        }
        keyEnds[sends++] = uniqueKeys.length();
    }

    void add(MessageDraft message) {
        records.add(message);
    }

    /** For a send of one message. */
    void addOrAbandon(MessageDraft message) {
        try {
            add(message);
        } catch (RuntimeException | OutOfMemoryError e) {
            abandon();
            throw e;
        }
        appendIfFull();
    }

    void abandon() {
        records.abandon();
        uniqueKeys.truncate(keyFrom(--sends));
        if (sends == 0) {
            records.clear(); // gives back what a large batch made it take
        }
    }

    private int keyFrom(int send) {
        return send == 0 ? 0 : keyEnds[send - 1];
    }

    boolean isLarge() {
        return records.bytes() >= (forced ? LARGE_FORCED_BYTES : LARGE_BYTES);
    }

    void appendIfFull() {
        if (sends == MAX_SENDS || records.bytes() >= FULL_BYTES) {
            append();
        }
    }

    void append() {
        if (sends == 0) {
            return;
        }
        try {
            CompletableFuture<Void> durable = appender.append(records);
            answer(durable);
            count(durable);
        } catch (RuntimeException e) {
            Frame answer = Reply.answerTo(e);
            for (int send = 0; send < sends; send++) {
                new Reply(connections[send], opaques[send], oneWay[send]).send(answer);
            }
        } finally {
            Arrays.fill(connections, 0, sends, null);
            sends = 0;
            uniqueKeys.clear();
            records.clear();
        }
    }

    /** The sends of a batch are all timed from its first. */
    private void count(CompletableFuture<Void> durable) {
        int messages = 0;
        for (int send = 0; send < sends; send++) {
            messages += records.refusal(send) == null ? records.messages(send) : 0;
        }
        traffic.messagesIn.add(messages);
        int timed = sends;
        long sinceNanos = startNanos;
        if (durable.isDone()) {
            traffic.sendLatency.record(System.nanoTime() - sinceNanos, timed);
        } else {
            var unused = durable.thenRun(() -> traffic.sendLatency.record(System.nanoTime() - sinceNanos, timed));
        }
    }

    private void answer(CompletableFuture<Void> durable) {
        AwaitedForces.Force force =
                durable.isDone() && !durable.isCompletedExceptionally() ? null : forces.await(durable);
        for (int first = 0; first < sends; ) {
            Connection connection = connections[first];
            answers.clear();
            int send = first;
            for (; send < sends && connections[send] == connection; send++) {
                if (!oneWay[send]) {
                    encodeAnswer(send);
                }
            }
            if (force == null) {
                connection.write(answers.bytes(), answers.length());
            } else {
                force.hold(connection, answers.toArray(), send - first);
            }
            first = send;
        }
    }

    private void encodeAnswer(int send) {
        Refusal refusal = records.refusal(send);
        if (refusal != null) {
            FrameWriter.writeHeader(
                    Frame.response(Reply.codeOf(refusal.reason()))
                            .opaque(opaques[send])
                            .remark(refusal.message()),
                    HeaderEncoding.JSON,
                    answers);
            return;
        }
        int start = SendResponse.begin(answers, ResponseCode.SUCCESS, opaques[send]);
        answers.put(offsetIdPrefix).hex(records.position(send, 0));
        for (int message = 1, messages = records.messages(send); message < messages; message++) {
            answers.int8(',').put(offsetIdPrefix).hex(records.position(send, message));
        }
        if (onDisk[send]) {
            SendResponse.addFlushed(answers);
        }
        String recallHandle = recallHandles[send];
        if (recallHandle != null) {
            SendResponse.addRecallHandle(answers, recallHandle);
        }
        SendResponse.end(
                answers,
                start,
                queueIds[send],
                records.queueOffset(send),
                uniqueKeys.bytes(),
                keyFrom(send),
                keyEnds[send]);
    }
}
