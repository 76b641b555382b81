package io.keelmq.store.internal.tickets;

import io.keelmq.commitlog.internal.Authorship;
import io.keelmq.message.internal.Link;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.Change;
import io.keelmq.store.internal.state.View;
import io.keelmq.store.internal.state.Waiting;
import io.keelmq.store.internal.support.Signal;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Opens a ticket for each waiting record, and settles those that later records point at. It must precede the state. */
public final class TicketView implements View {
    /** How far ahead the timer looks; it must be woken for anything sooner. */
    public static final long NEAR_MILLIS = 1000;

    private final Tickets tickets;
    private final BrokerState state;
    private final Authorship authorship;
    private final Signal timerSignal;
    private final Set<Long> voided = new LinkedHashSet<>();
    private boolean replaying = true;
    private boolean wakeTimer;

    public TicketView(Tickets tickets, BrokerState state, Authorship authorship, Signal timerSignal) {
        this.tickets = tickets;
        this.state = state;
        this.authorship = authorship;
        this.timerSignal = timerSignal;
    }

    @Override
    public void apply(RecordView message) {
        long settled = Link.ticketOf(message.link());
        boolean waits = message.topic().equals(Names.WAITING_TOPIC);
        if ((settled == Link.NO_TICKET && !waits) || authorship.isForeign(message.position())) {
            return;
        }
        if (settled != Link.NO_TICKET) {
            tickets.settle(settled);
        }
        Change.AdvanceOffset advance = Waiting.advanceOf(message);
        if (waits && (advance == null || state.allows(advance))) {
            long dueMillis = Waiting.dueOf(message);
            tickets.open(Waiting.ticketOf(message), dueMillis, message.size());
            wakeTimer |= dueMillis <= message.storeTimeMillis() + NEAR_MILLIS;
        } else if (waits && replaying) {
            voided.add(Waiting.ticketOf(message));
        }
    }

    /** Ends the replay. Without these, a rebuild would take its void records for valid once their offset's record has expired. */
    public List<Change> settleVoided() {
        replaying = false;
        List<Change> changes = voided.stream().<Change>map(Change.Settle::new).toList();
        voided.clear();
        return changes;
    }

    @Override
    public void apply(Change change, long position) {
        if (change instanceof Change.Settle settle) {
            tickets.settle(settle.ticket());
            voided.remove(settle.ticket());
        } else if (change instanceof Change.DeleteTopic delete && delete.topic().equals(Names.WAITING_TOPIC)) {
            tickets.clear();
        }
    }

    @Override
    public void endRound() {
        if (wakeTimer) {
            wakeTimer = false;
            timerSignal.raise();
        }
    }
}
