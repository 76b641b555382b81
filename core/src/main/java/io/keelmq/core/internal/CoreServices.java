package io.keelmq.core.internal;

import io.keelmq.core.internal.admin.AdminService;
import io.keelmq.core.internal.admin.BrokerStatusService;
import io.keelmq.core.internal.admin.ProgressService;
import io.keelmq.core.internal.groups.AssignmentService;
import io.keelmq.core.internal.groups.ClientService;
import io.keelmq.core.internal.groups.GroupService;
import io.keelmq.core.internal.groups.MembershipService;
import io.keelmq.core.internal.metadata.KeyValueService;
import io.keelmq.core.internal.metrics.MetricsService;
import io.keelmq.core.internal.offsets.ConsumerOffsetService;
import io.keelmq.core.internal.offsets.QueueOffsetService;
import io.keelmq.core.internal.pop.AckService;
import io.keelmq.core.internal.query.QueryService;
import io.keelmq.core.internal.retry.RetryService;
import io.keelmq.core.internal.send.RecallService;
import io.keelmq.core.internal.topics.KeyQueueService;
import io.keelmq.core.internal.topics.TopicService;
import io.keelmq.core.internal.transaction.TransactionService;

/**
 * Lists the services that front ends may call from any event loop. With the {@link Shard} of each loop, they are the only
 * way into the broker, and each of their methods checks the caller's permission.
 */
public record CoreServices(
        TopicService topics,
        KeyQueueService keyQueues,
        GroupService groups,
        MembershipService membership,
        AssignmentService assignments,
        ClientService clients,
        QueueOffsetService queueOffsets,
        ConsumerOffsetService consumerOffsets,
        AckService acks,
        RetryService retries,
        RecallService recalls,
        TransactionService transactions,
        QueryService queries,
        KeyValueService keyValues,
        AdminService admin,
        BrokerStatusService status,
        ProgressService progress,
        MetricsService metrics) {}
