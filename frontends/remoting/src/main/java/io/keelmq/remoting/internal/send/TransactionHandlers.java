package io.keelmq.remoting.internal.send;

import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.core.internal.transaction.TransactionService;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.OpenTransactions;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.DecideTransactionRequest;
import io.keelmq.protocol.internal.request.EndTransactionRequest;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.Request;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Serves the requests that commit or roll back transactional messages, and that list the open ones. */
public record TransactionHandlers(TransactionService transactions) {
    public void addTo(HandlerTable handlers) {
        handlers.add(RequestCode.END_TRANSACTION, this::end)
                .add(RequestCode.DECIDE_TRANSACTION, this::decide)
                .add(RequestCode.OPEN_TRANSACTIONS, this::list);
    }

    private void end(Request request) {
        EndTransactionRequest end = EndTransactionRequest.decode(request.frame());
        boolean commit = end.decision() == SysFlag.TRANSACTION_COMMITTED;
        if (!commit && end.decision() != SysFlag.TRANSACTION_ROLLED_BACK) {
            request.respond(Frame.success()); // the producer does not know the outcome yet
            return;
        }
        TransactionService.HalfMessageId half = new TransactionService.HalfMessageId(
                end.group(), end.half().id(), end.half().position(), end.half().offset());
        respond(request, transactions.end(request.session(), half, commit));
    }

    private void decide(Request request) {
        DecideTransactionRequest decision = DecideTransactionRequest.decode(request.frame());
        respond(request, transactions.decide(request.principal(), decision.id(), decision.commit()));
    }

    private static void respond(Request request, CompletableFuture<Boolean> decided) {
        request.respondWhen(
                decided,
                RequestWeight.LIGHT,
                wasOpen -> wasOpen
                        ? Frame.success()
                        : Frame.response(ResponseCode.NOT_FOUND)
                                .remark("no such transaction is open; it may have been decided"));
    }

    private void list(Request request) {
        request.respondWhen(
                transactions.listOpen(request.principal(), OpenTransactions.decodePageStart(request.frame())),
                RequestWeight.HEAVY,
                page -> {
                    List<OpenTransactions.Transaction> open = page.transactions().stream()
                            .map(one -> new OpenTransactions.Transaction(
                                    one.id(),
                                    one.topic(),
                                    one.group(),
                                    one.bornTimeMillis(),
                                    one.checks(),
                                    one.givenUp()))
                            .toList();
                    return Frame.success().body(new OpenTransactions(open, page.next()).encode());
                });
    }
}
