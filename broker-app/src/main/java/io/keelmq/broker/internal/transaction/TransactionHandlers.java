package io.keelmq.broker.internal.transaction;

import io.keelmq.broker.internal.groups.Producers;
import io.keelmq.broker.internal.network.Caller;
import io.keelmq.broker.internal.network.Connection;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.OpenTransactions;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.DecideTransactionRequest;
import io.keelmq.protocol.internal.request.EndTransactionRequest;
import io.keelmq.protocol.internal.request.HalfMessageRef;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.delivery.TransactionManager;
import io.keelmq.store.internal.state.PendingRecord;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decisions of producers and operators, and check-backs. */
public record TransactionHandlers(DeliveryService delivery, Producers producers, String brokerName) {
    private static final int PAGE = 100;

    public void end(Request request) {
        EndTransactionRequest end = EndTransactionRequest.decode(request.frame());
        int decision = end.decision();
        if (decision != SysFlag.TRANSACTION_COMMITTED && decision != SysFlag.TRANSACTION_ROLLED_BACK) {
            request.answer(Frame.success()); // the producer does not know yet
            return;
        }
        Caller caller = request.caller();
        AtomicReference<@Nullable String> forbidden = new AtomicReference<>();
        Predicate<String> mayDecide = topic -> {
            forbidden.set(caller.mayPublish(topic) ? null : topic);
            return forbidden.get() == null;
        };
        answer(
                request,
                delivery.endTransaction(new TransactionManager.EndRequest(
                                end.group(),
                                end.half().position(),
                                end.half().offset(),
                                end.half().id(),
                                decision == SysFlag.TRANSACTION_COMMITTED,
                                mayDecide))
                        .thenApply(counts -> {
                            Optional.ofNullable(forbidden.get()).ifPresent(caller::requirePublish);
                            return counts;
                        }));
    }

    public void decide(Request request) {
        DecideTransactionRequest decision = DecideTransactionRequest.decode(request.frame());
        answer(request, delivery.decideTransaction(decision.id(), decision.commit()));
    }

    private static void answer(Request request, CompletableFuture<Boolean> decided) {
        request.answerWhen(
                decided,
                Weight.LIGHT,
                counts -> counts
                        ? Frame.success()
                        : Frame.response(ResponseCode.NOT_FOUND)
                                .remark("no such transaction is open; it may have been decided"));
    }

    public void list(Request request) {
        request.answerWhen(
                delivery.openTransactions(OpenTransactions.decodePageStart(request.frame()), PAGE),
                Weight.HEAVY,
                open -> {
                    List<OpenTransactions.Transaction> page = open.stream()
                            .map(one -> new OpenTransactions.Transaction(
                                    one.id(),
                                    one.topic(),
                                    one.group(),
                                    one.bornTimeMillis(),
                                    one.checks(),
                                    one.givenUp()))
                            .toList();
                    return Frame.success()
                            .body(new OpenTransactions(
                                            page,
                                            open.size() < PAGE
                                                    ? -1
                                                    : open.get(PAGE - 1).offset() + 1)
                                    .encode());
                });
    }

    /** Null if no producer of the group is connected. */
    public @Nullable Consumer<byte[]> askerOf(String group, String topic) {
        Connection connection = producers.nextOf(group, topic);
        return connection == null ? null : half -> connection.push(question(half));
    }

    private Frame question(byte[] bytes) {
        RecordView half = RecordView.of(bytes);
        String id = Objects.requireNonNullElse(half.properties().value(PropertyName.UNIQ_KEY), "");
        long position = PendingRecord.originalPositionOf(half);
        return new HalfMessageRef(half.topic(), id, position, half.queueOffset())
                .encode(RequestCode.CHECK_TRANSACTION)
                .field("offsetMsgId", half.storeHost().offsetId(position))
                .field("bname", brokerName)
                .body(bytes);
    }
}
