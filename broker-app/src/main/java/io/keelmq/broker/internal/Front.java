package io.keelmq.broker.internal;

import io.keelmq.broker.internal.http.Readiness;
import io.keelmq.broker.internal.network.Server;
import io.keelmq.broker.internal.security.Security;
import io.keelmq.commitlog.internal.disk.Time;
import java.util.Map;

/** What outlasts a {@link Run}: the ports as they are bound, the users, and the settings as operators are shown them. */
record Front(
        BrokerConfig config,
        Map<String, String> shown,
        Security security,
        Server server,
        Readiness readiness,
        Time time) {}
