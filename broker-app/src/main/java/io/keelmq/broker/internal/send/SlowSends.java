package io.keelmq.broker.internal.send;

import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.broker.internal.stats.Traffic;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.SendPositions;
import io.keelmq.protocol.internal.request.SendResponse;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.delivery.DeliveryService;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Hands sends to the store's deciding thread, and bounds the heap that they take on the way. Any event loop. */
public final class SlowSends {
    /** What must go well before a send is stored. */
    static final Supplier<CompletableFuture<Void>> NOTHING_FIRST = () -> CompletableFuture.completedFuture(null);

    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 8;

    /** A draft with its buffers, beside the body. */
    private static final int DRAFT_BYTES = 1024;

    private final DeliveryService delivery;
    private final Host storeHost;
    private final Traffic traffic;
    private final AtomicLong bytesUnderWay = new AtomicLong();

    public SlowSends(DeliveryService delivery, Host storeHost, Traffic traffic) {
        this.traffic = traffic;
        this.delivery = delivery;
        this.storeHost = storeHost;
    }

    void store(
            Request request,
            DeduplicatedSend sending,
            Supplier<CompletableFuture<Void>> first,
            Function<DeduplicatedSend.Receipt, @Nullable String> recallHandle) {
        String id = sending.messages().size() == 1
                ? sending.messages().get(0).properties().value(PropertyName.UNIQ_KEY)
                : null;
        answer(
                request,
                sending.messages(),
                () -> first.get()
                        .thenCompose(done -> delivery.storeDeduplicated(sending))
                        .thenApply(receipt -> answerOf(
                                receipt.locations(), sending.topic().isSync(), id, recallHandle.apply(receipt))));
    }

    private Frame answerOf(
            List<DeduplicatedSend.Location> places,
            boolean forced,
            @Nullable String id,
            @Nullable String recallHandle) {
        String offsetIds = places.stream()
                .map(place -> storeHost.offsetId(place.position()))
                .collect(Collectors.joining(","));
        Frame answer = new SendResponse(
                        offsetIds, places.get(0).queueId(), places.get(0).offset(), forced)
                .encode(id, recallHandle);
        return SendPositions.addTo(
                answer,
                places.stream()
                        .map(place -> new SendPositions.Position(place.queueId(), place.offset()))
                        .toList());
    }

    void giveUp(Request request, String group, MessageDraft message) {
        String id = message.properties().value(PropertyName.UNIQ_KEY);
        answer(
                request,
                List.of(message),
                () -> delivery.sendToDeadLetters(group, message)
                        .thenApply(place -> new SendResponse(
                                        storeHost.offsetId(place.position()), 0, place.offset(), false)
                                .encode(id, null)));
    }

    private void answer(Request request, List<MessageDraft> messages, Supplier<CompletableFuture<Frame>> work) {
        long bytes = messages.stream()
                .mapToLong(message ->
                        DRAFT_BYTES + message.bodyBytes() + message.properties().length())
                .sum();
        if (bytesUnderWay.get() > MAX_BYTES) {
            throw new ProtocolException(ResponseCode.SYSTEM_BUSY, "too many sends are waiting to be stored; try again");
        }
        long startNanos = System.nanoTime();
        CompletableFuture<Frame> answer = work.get().thenApply(stored -> {
            traffic.messagesIn.add(messages.size());
            traffic.sendLatency.record(System.nanoTime() - startNanos, 1);
            return stored;
        });
        bytesUnderWay.addAndGet(bytes);
        request.answerWhen(
                answer.whenComplete((frame, failure) -> bytesUnderWay.addAndGet(-bytes)),
                bytes > 64 << 10 ? Weight.HEAVY : Weight.LIGHT,
                frame -> frame);
    }
}
