package io.keelmq.broker.internal.query;

import io.keelmq.broker.internal.network.Caller;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.KeyQueryRequest;
import io.keelmq.protocol.internal.request.KeyQueryResponse;
import io.keelmq.protocol.internal.request.ViewMessageRequest;
import io.keelmq.store.internal.read.KeyQuery;
import io.keelmq.store.internal.read.KeyResult;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.PendingRecord;
import java.nio.ByteBuffer;

/** Finds messages by key, unique key or tag, and by their position in the log. */
public final class QueryHandlers {
    private static final int MAX_RESULTS = 64;

    private final MessageReader reader;

    public QueryHandlers(MessageReader reader) {
        this.reader = reader;
    }

    public void byKey(Request request) {
        KeyQueryRequest query = KeyQueryRequest.decode(request.frame());
        if (query.maxMessages() < 1) {
            throw new ProtocolException(ResponseCode.INVALID_PARAMETER, "maxNum must be at least 1");
        }
        KeyQuery.Kind kind =
                switch (query.kind()) {
                    case KEY -> KeyQuery.Kind.KEY;
                    case UNIQUE_KEY -> KeyQuery.Kind.UNIQUE_KEY;
                    case TAG -> KeyQuery.Kind.TAG;
                };
        KeyQuery limited = new KeyQuery(
                query.topic(),
                kind,
                query.key(),
                query.fromMillis(),
                query.toMillis(),
                Math.min(query.maxMessages(), MAX_RESULTS));
        request.answerWhen(reader.byKey(limited), Weight.HEAVY, QueryHandlers::answer);
    }

    private static Frame answer(KeyResult result) {
        KeyQueryResponse response =
                new KeyQueryResponse(result.indexedTimeMillis(), result.indexedPosition(), result.truncated());
        if (result.records().isEmpty()) {
            return response.encode(ResponseCode.NOT_FOUND)
                    .remark("no message of the topic has this key in this time range");
        }
        ByteBuffer body = ByteBuffer.allocate(
                result.records().stream().mapToInt(record -> record.length).sum());
        result.records().forEach(body::put);
        return response.encode(ResponseCode.SUCCESS).body(body.array());
    }

    public void byPosition(Request request) {
        long position = ViewMessageRequest.decode(request.frame()).position();
        Caller caller = request.caller();
        request.answerWhen(
                reader.byPosition(position),
                Weight.HEAVY,
                found -> found.filter(QueryHandlers::isMessage)
                        .map(record -> {
                            caller.requireFound(topicOf(RecordView.of(record)));
                            return Frame.success().body(record);
                        })
                        .orElseGet(() -> Frame.response(ResponseCode.SYSTEM_ERROR)
                                .remark("no message starts at position " + position
                                        + " of the log; it may have expired")));
    }

    /** A delayed message counts as its destination's. A half message is nobody's until it is committed. */
    private static String topicOf(RecordView record) {
        return record.topic().equals(Names.PENDING_TOPIC) && record.queueId() == PendingRecord.TIMERS
                ? PendingRecord.topicOf(record)
                : record.topic();
    }

    private static boolean isMessage(byte[] record) {
        RecordView view = new RecordView();
        return view.wrap(ByteBuffer.wrap(record), 0, record.length)
                && !view.topic().equals(Names.STATE_TOPIC);
    }
}
