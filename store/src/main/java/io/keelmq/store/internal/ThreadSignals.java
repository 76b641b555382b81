package io.keelmq.store.internal;

import io.keelmq.store.internal.support.WakeUpSignal;

/** Holds the signals that wake the store's background threads when there is work for them. */
record ThreadSignals(
        WakeUpSignal flush, WakeUpSignal dispatch, WakeUpSignal offsets, WakeUpSignal repair, WakeUpSignal timer) {
    ThreadSignals() {
        this(new WakeUpSignal(), new WakeUpSignal(), new WakeUpSignal(), new WakeUpSignal(), new WakeUpSignal());
    }
}
