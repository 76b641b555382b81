package io.keelmq.broker.internal;

import io.keelmq.broker.internal.http.Readiness;
import io.keelmq.broker.internal.nameservice.Registry;
import io.keelmq.broker.internal.network.Server;
import io.keelmq.broker.internal.security.Security;
import io.keelmq.broker.internal.settings.StartupSettings;
import io.keelmq.commitlog.internal.disk.Time;

/** What outlasts a {@link Run}: the ports as they are bound, the users, the name service's registry, and the settings as operators are shown them. */
record Front(
        BrokerConfig config,
        StartupSettings shown,
        Security security,
        Server server,
        Readiness readiness,
        Registry registry,

        Time time) {}
