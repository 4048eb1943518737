/**
 * Puts the plugin's operators into Pinot's multi-stage engine.
 *
 * <p>It leans on these facts of Pinot 1.5.1. {@code PinotSeamsTest} pins those that no query would
 * show, and the engine's and the cluster's suites the rest.
 *
 * <ul>
 *   <li>{@code SortedWorkerManager}: {@code assignWorkers} sees every stage before dispatch, and
 *       may change the query's options.
 *   <li>{@code PlanWriter}: a send's input and keys can be changed only through the private {@code
 *       _inputs} and {@code _keys}.
 *   <li>{@code PlanAdapter}: only an explain sets the planner's format. The planner loses ASOF
 *       hints, which the validator's private {@code top} still has.
 *   <li>{@code MultiStageExtension}: the plan maker starts after the server has set its operator
 *       factories.
 *   <li>{@code CarrierNodes}: Pinot's receive refuses a range distribution before it takes the
 *       mailboxes. A window node reaches a factory, and is never folded into a leaf. Hints travel,
 *       and no query can write an unknown one. A server without the plugin names an unknown
 *       function in its error.
 *   <li>{@code Peer}, {@code FlowControl} and {@code Envelopes}: a mailbox may have any name. An
 *       exchange routes by hash modulo receivers, and splits blocks only past 4 MB. A BYTES value
 *       is asked for its bytes only to serialise it.
 *   <li>{@code MailboxCaches}: mailboxes expire from the private {@code _receivingMailboxCache}.
 *   <li>{@code SwitchedHandler}: the broker's endpoints take its handler after {@code
 *       createBrokerAdminApp} begins, and always pass it a parsed statement, whose map of options
 *       the planner shares.
 *   <li>{@code CheckingRouter} and {@code CheckingReducer}: the single-stage handler calls its
 *       private router and then its reducer, on one thread. A server's {@code operatorId} metadata
 *       reaches that reducer, and nothing else uses it.
 *   <li>{@code SegmentSampler}: a single-stage query with an option of the plugin's reaches the
 *       plan maker of each server that it is routed to.
 *   <li>{@code StepFactory}: an aggregate shares its private {@code _aggFunctions} with its
 *       executors.
 *   <li>{@code ResultSteps}: the broker's own stage has its root in the private {@code
 *       _fragmentRoot}.
 *   <li>{@code ResultStream}: the gRPC endpoint has started by {@code initClusterChangeMediator}.
 *       It runs a query and its reducer on the call's thread, and writes its messages afterwards.
 *   <li>{@code Verdict}: the errors of Pinot's caps have one code, and start with fixed words.
 *   <li>{@code LeafBlock} and {@code BatchStep}: a leaf passes on a block's list untouched if its
 *       columns are as selected. Projects, filters and unnests keep no state between blocks.
 *   <li>{@code BatchDataBlock}: the aggregate reads a serialised block through {@code DataBlock}'s
 *       getters.
 *   <li>{@code StepOperator} and {@code StatisticsStages}: a stage's statistics are a list in plan
 *       order, in which a node whose type does not match is skipped. Those of a stage that the plan
 *       lacks are still passed on.
 *   <li>{@code SortedLeafOperator} and {@code WatchedScan}: a leaf can be rebuilt from its
 *       requests. It drops the error for a missing segment when it is stopped.
 * </ul>
 *
 * <p>If a private field is out of reach, the broker logs a warning. Without {@code _inputs} or
 * {@code _keys}, any plan that it would edit fails. Without {@code top}, lost hints stay lost.
 * Without the mailbox cache, a query on a busy node can fail after five minutes. A broker that
 * cannot reach its router and its reducer does not start.
 */
@NullMarked
package io.pinotsorted.multistage;

import org.jspecify.annotations.NullMarked;
