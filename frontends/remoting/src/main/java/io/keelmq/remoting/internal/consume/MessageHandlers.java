package io.keelmq.remoting.internal.consume;

import io.keelmq.core.internal.query.QueryService;
import io.keelmq.core.internal.retry.RetryService;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.KeyQueryRequest;
import io.keelmq.protocol.internal.request.KeyQueryResponse;
import io.keelmq.protocol.internal.request.SendBackRequest;
import io.keelmq.protocol.internal.request.ViewMessageRequest;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.Request;
import java.nio.ByteBuffer;

/** Serves the requests that name stored messages: look-ups by key or offset id, and a consumer's send-back for a retry. */
public record MessageHandlers(QueryService queries, RetryService retries) {
    public void addTo(HandlerTable handlers) {
        handlers.add(RequestCode.QUERY_BY_KEY, this::byKey)
                .add(RequestCode.VIEW_MESSAGE, this::byOffsetId)
                .add(RequestCode.SEND_BACK, this::sendBack);
    }

    private void byKey(Request request) {
        KeyQueryRequest ask = KeyQueryRequest.decode(request.frame());
        QueryService.KeyKind kind =
                switch (ask.kind()) {
                    case KEY -> QueryService.KeyKind.KEY;
                    case UNIQUE_KEY -> QueryService.KeyKind.MESSAGE_ID;
                    case TAG -> QueryService.KeyKind.TAG;
                };
        QueryService.Query query = new QueryService.Query(
                ask.topic(), kind, ask.key(), ask.fromMillis(), ask.toMillis(), ask.maxMessages());
        request.respondWhen(queries.byKey(request.principal(), query), RequestWeight.HEAVY, MessageHandlers::encode);
    }

    private static Frame encode(QueryService.Matches matches) {
        KeyQueryResponse response = new KeyQueryResponse(
                matches.indexedTimeMillis(), matches.indexedCommitLogOffset(), matches.truncated());
        if (matches.records().isEmpty()) {
            return response.encode(ResponseCode.NOT_FOUND)
                    .remark("no message of the topic has this key in this time range");
        }
        ByteBuffer body = ByteBuffer.allocate(
                matches.records().stream().mapToInt(record -> record.length).sum());
        matches.records().forEach(body::put);
        return response.encode(ResponseCode.SUCCESS).body(body.array());
    }

    private void byOffsetId(Request request) {
        long commitLogOffset = ViewMessageRequest.decode(request.frame()).position();
        request.respondWhen(
                queries.byCommitLogOffset(request.principal(), commitLogOffset),
                RequestWeight.HEAVY,
                found -> found.map(record -> Frame.success().body(record))
                        .orElseGet(() -> noMessageAt(commitLogOffset)));
    }

    private void sendBack(Request request) {
        SendBackRequest back = SendBackRequest.decode(request.frame());
        request.respondWhen(
                retries.sendBack(
                        request.session(), back.group(), back.position(), back.delayLevel(), back.maxRetries()),
                RequestWeight.LIGHT,
                found -> found ? Frame.success() : noMessageAt(back.position()));
    }

    private static Frame noMessageAt(long commitLogOffset) {
        return Frame.response(ResponseCode.SYSTEM_ERROR)
                .remark("no message starts at position " + commitLogOffset + " of the log; it may have expired");
    }
}
