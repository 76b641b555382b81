package io.keelmq.broker.internal.retry;

import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.network.Caller;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.SendBackRequest;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.GroupConfig;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Takes a message back for a later attempt, or for the dead letters. */
public record RetryHandlers(Groups groups, MessageReader reader, DeliveryService delivery) {
    public void sendBack(Request request) {
        SendBackRequest back = SendBackRequest.decode(request.frame());
        GroupConfig group = groups.use(back.group());
        long position = back.position();
        Supplier<CompletableFuture<Boolean>> store = () -> delivery.sendBack(
                group, position, back.delayLevel(), Objects.requireNonNullElse(back.maxRetries(), group.maxRetries()));
        request.answerWhen(
                request.caller().equals(Caller.ANYONE) ? store.get() : ifReadable(request.caller(), position, store),
                Weight.LIGHT,
                found -> found
                        ? Frame.success()
                        : Frame.response(ResponseCode.SYSTEM_ERROR)
                                .remark("no message starts at position " + position
                                        + " of the log; it may have expired"));
    }

    /** Or any message could be read, by sending it back to a group of one's own. */
    private CompletableFuture<Boolean> ifReadable(
            Caller caller, long position, Supplier<CompletableFuture<Boolean>> store) {
        return reader.byPosition(position).thenCompose(record -> {
            if (record.isEmpty()) {
                return CompletableFuture.completedFuture(false);
            }
            caller.requireFound(RecordView.of(record.get()).topic());
            return store.get();
        });
    }
}
