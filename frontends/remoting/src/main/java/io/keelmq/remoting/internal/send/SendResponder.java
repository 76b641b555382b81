package io.keelmq.remoting.internal.send;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.send.SendListener;
import io.keelmq.core.internal.send.SendResult;
import io.keelmq.core.internal.send.TimerId;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.message.internal.Host;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.request.RecallHandle;
import io.keelmq.protocol.internal.request.SendPositions;
import io.keelmq.protocol.internal.request.SendResponse;
import io.keelmq.remoting.internal.connection.ErrorResponses;
import io.keelmq.remoting.internal.connection.RemotingConnection;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Encodes the results of one event loop's sends, and writes those for the same connection in one buffer. */
public final class SendResponder implements SendListener {
    /** A response's header is smaller than this, apart from its offset ids. */
    private static final int HEADER_BYTES = 2048;

    private final Host storeHost;
    private final String brokerName;
    private final byte[] offsetIdPrefix;
    private final ByteSink responses = new ByteSink();

    public SendResponder(Host storeHost, String brokerName) {
        this.storeHost = storeHost;
        this.brokerName = brokerName;
        offsetIdPrefix = ByteSink.ascii(storeHost.offsetIdPrefix());
    }

    /** As many as there is room for in a response, which lists an offset id for each. */
    int maxMessagesPerSend() {
        return (FrameLayout.MAX_HEADER_BYTES - HEADER_BYTES)
                / (storeHost.offsetId(0).length() + 1);
    }

    @Override
    public void onResult(SendResult result) {
        if (SendHeader.isOneWay(result.token())) {
            return;
        }
        int opaque = SendHeader.opaqueOf(result.token());
        BrokerException error = result.error();
        if (error == null && result.isConsecutive() && result.exceededFlushTimeout() == null) {
            encodeSuccess(result, opaque);
        } else {
            Frame response = error != null ? ErrorResponses.of(error) : frameOf(result);
            FrameWriter.writeHeader(response.opaque(opaque), HeaderEncoding.JSON, responses);
        }
    }

    @Override
    public void endOfResults(ClientConnection connection) {
        try {
            RemotingConnection.of(connection).write(responses.bytes(), responses.length());
        } finally {
            responses.clear();
        }
    }

    /** The usual case, written without allocating. */
    private void encodeSuccess(SendResult result, int opaque) {
        int start = SendResponse.begin(responses, ResponseCode.SUCCESS, opaque);
        responses.put(offsetIdPrefix).hex(result.commitLogOffset(0));
        for (int message = 1; message < result.messages(); message++) {
            responses.int8(',').put(offsetIdPrefix).hex(result.commitLogOffset(message));
        }
        if (result.isSyncFlush()) {
            SendResponse.addFlushed(responses);
        }
        String recallHandle = recallHandleOf(result);
        if (recallHandle != null) {
            SendResponse.addRecallHandle(responses, recallHandle);
        }
        SendResponse.end(
                responses,
                start,
                result.queueId(0),
                result.queueOffset(0),
                result.messageId(),
                0,
                result.messageIdBytes());
    }

    private Frame frameOf(SendResult result) {
        String offsetIds = IntStream.range(0, result.messages())
                .mapToObj(message -> storeHost.offsetId(result.commitLogOffset(message)))
                .collect(Collectors.joining(","));
        String id =
                result.messageIdBytes() == 0 ? null : new String(result.messageId(), 0, result.messageIdBytes(), UTF_8);
        Frame stored = SendPositions.addTo(
                new SendResponse(offsetIds, result.queueId(0), result.queueOffset(0), result.isSyncFlush())
                        .encode(id, recallHandleOf(result)),
                IntStream.range(0, result.messages())
                        .mapToObj(message ->
                                new SendPositions.Position(result.queueId(message), result.queueOffset(message)))
                        .toList());
        Duration timeout = result.exceededFlushTimeout();
        if (timeout == null) {
            return stored;
        }
        Frame late = Frame.response(ResponseCode.FLUSH_TIMEOUT)
                .remark("stored, but not yet on disk after the syncFlushTimeout of " + timeout.toMillis() + " ms");
        stored.fields().forEach(late::field);
        return late;
    }

    private @Nullable String recallHandleOf(SendResult result) {
        TimerId timer = result.timerId();
        return timer == null
                ? null
                : new RecallHandle(timer.topic(), brokerName, timer.timerOutMillis(), timer.messageId()).encode();
    }
}
