package io.keelmq.broker.internal.network;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.support.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where the answer to one request goes. It drops the answer to a one-way request. Event loop only. */
public record Reply(Connection connection, int opaque, boolean oneWay) {
    private static final Logger LOG = LoggerFactory.getLogger(Reply.class);

    public void send(Frame answer) {
        if (!oneWay) {
            connection.write(answer.opaque(opaque));
        }
    }

    public void fail(Throwable failure) {
        send(answerTo(failure));
    }

    public static int codeOf(Refusal.Reason reason) {
        return switch (reason) {
            case TOO_LARGE -> ResponseCode.MESSAGE_ILLEGAL;
            case NO_SUCH_TOPIC -> ResponseCode.NO_SUCH_TOPIC;
            case DISK_FULL, STOPPED, NOT_LEADER -> ResponseCode.SERVICE_NOT_AVAILABLE;
        };
    }

    /** Refusals and the store's I/O errors carry their own remark; anything else is our fault, and is logged. */
    public static Frame answerTo(Throwable failure) {
        Throwable cause = failure;
        while ((cause instanceof CompletionException || cause instanceof UncheckedIOException)
                && cause.getCause() != null) {
            cause = cause.getCause();
        }
        if (cause instanceof ProtocolException refusal) {
            return Frame.response(refusal.code()).remark(refusal.remark());
        }
        if (cause instanceof DeduplicatedSend.RefusedException refused) {
            return Frame.response(codeOf(refused.reason())).remark(refused.getMessage());
        }
        if (cause instanceof IOException) {
            return Frame.response(ResponseCode.SERVICE_NOT_AVAILABLE).remark(cause.getMessage());
        }
        LOG.error("A request failed", cause);
        return Frame.response(ResponseCode.SYSTEM_ERROR)
                .remark("the broker failed with " + cause.getClass().getSimpleName() + "; its log has the details");
    }
}
