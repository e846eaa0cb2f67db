/*
 * train.c
 *	  Trains a network, epoch by epoch.
 *
 * Some rows are held out.  They decide when to stop and which epoch to keep, and they calibrate the
 * probabilities.  Where they are a noticeable share of the rows, the last fifth of the epochs is a
 * second, gentler cycle that learns from them too.  If the loss blows up, training starts again at
 * a lower rate.
 */
#include "methods/grucm/train.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "heads/calibrate.h"
#include "methods/grucm/batches.h"
#include "methods/grucm/frames.h"
#include "methods/grucm/optimizer.h"
#include "methods/grucm/predictor.h"

#define WARM_UP_SHARE 0.15
#define LAST_CYCLE_SHARE 0.2
#define LAST_CYCLE_RATE 0.3
#define MIN_VALIDATION_FOR_LAST_CYCLE 0.03
#define MIN_PATIENCE 10

/* Training has diverged if an epoch's loss is this many times the starting one. */
#define DIVERGED 2.0
#define RATE_AFTER_DIVERGENCE 0.1
#define MAX_ATTEMPTS 8

/* From this stride on, frames are small and slow to compute, so they are stored. */
#define MIN_STORED_STRIDE 16

/* Starting threads costs a twentieth of a usual update, so one start serves this many updates. */
#define UPDATES_AT_ONCE 16

#define SLOPE_PRIOR_ROWS 4
#define MAX_SLOPE 2

/* With no rows held out, the calibration looks at about this many training rows. */
#define CALIBRATION_ROWS 1000

typedef struct Trainer
{
	const TrainingSet *set;
	const Network *network;
	const GruRecipe *recipe;
	Optimizer *optimizer;
	Random random;
	Sample *frames;       /* of each row; or NULL if they are not stored */
	GruExample *examples; /* of UPDATES_AT_ONCE batches */
	RowList all;
	RowList training;
	RowList held_out;

	/* The rows that the network is assessed on: those held out, or else a sample of all. */
	RowList assessed;
	GruExample *assessed_examples;
	int32_t *assessed_classes;
	double *outputs;
	double *kept_scores; /* calibrated, of the epoch that is kept */

	double divergence_loss;
	double calibration;
	float *kept; /* the parameters to end with */
	int32_t kept_epoch;
	int32_t n_epochs; /* so far */
	double *losses;
	int32_t n_validations;
	double *validation_losses;
} Trainer;

static int32_t
longest_example(const TrainingSet *set, int32_t stride)
{
	const int32_t longest = samples_longest(set->rows, set->n_rows);

	return LESSER(gru_frame_count(longest, stride), MAX_EXAMPLE_FRAMES);
}

static void
store_frames(Trainer *trainer)
{
	const TrainingSet *set = trainer->set;
	const NetworkShape *shape = &trainer->network->shape;
	int64_t *starts = NEW_ZEROS(set->n_rows + 1, int64_t);

	for (int32_t row = 0; row < set->n_rows; row++)
		starts[row + 1] =
		    starts[row] + gru_frames_room(sample_count_channels(&set->rows[row], shape->n_sensors),
		                                  set->rows[row].length, shape->stride);
	host_require(starts[set->n_rows] * sizeof(float), "the frames of long series");

	float *room = NEW_ARRAY(starts[set->n_rows], float);

	trainer->frames = NEW_ARRAY(set->n_rows, Sample);
	for (int32_t row = 0; row < set->n_rows; row++)
		trainer->frames[row] =
		    gru_frames(&set->rows[row], shape->n_sensors, shape->stride, room + starts[row]);
	mem_free(starts);
}

/* Holds out the recipe's share of each class or of the recordings, never a class's last row. */
static void
split_rows(Trainer *trainer)
{
	const TrainingSet *set = trainer->set;
	const int32_t *starts = training_set_class_starts(set);
	const double share = trainer->recipe->validation;
	const bool by_recording = set->groups != NULL && share * set->n_rows >= 1;
	const int32_t *folds = by_recording ? training_set_folds(set, (int32_t) lround(1 / share),
	                                                         random_bits(&trainer->random))
	                                    : NULL;
	RowList *all = &trainer->all;
	double owed = 0.5;

	*all = (RowList){set->n_rows, indexes_below(set->n_rows)};
	trainer->training.rows = NEW_ARRAY(set->n_rows, int32_t);
	trainer->held_out.rows = NEW_ARRAY(set->n_rows, int32_t);
	for (int32_t k = 0; k < set->n_classes; k++)
	{
		random_shuffle(&trainer->random, all->rows + starts[k], starts[k + 1] - starts[k]);
		for (int32_t i = starts[k]; i < starts[k + 1]; i++)
		{
			const bool held =
			    i > starts[k] && (by_recording ? folds[all->rows[i]] == 1 : owed >= 1);
			RowList *side = held ? &trainer->held_out : &trainer->training;

			side->rows[side->count++] = all->rows[i];
			owed += share - held;
		}
	}
}

/*
 * Makes an example of a row.  Half the time, up to the share trim of the row is cut off.  If the
 * read-out uses the last state, the cut is at the start.
 */
static GruExample
make_example(Trainer *trainer, int32_t row, double trim)
{
	const TrainingSet *set = trainer->set;
	const int32_t stride = trainer->network->shape.stride;
	const int32_t n_frames = gru_frame_count(set->rows[row].length, stride);
	const double chance = random_uniform(&trainer->random);
	const double share = trim * GREATER(0, 2 * chance - 1);
	const int32_t cut = (int32_t) (share * n_frames);
	const int32_t length = LESSER(n_frames - cut, MAX_EXAMPLE_FRAMES);
	const int32_t slack = n_frames - length;
	const bool keeps_end = trainer->network->shape.readout != READ_MEAN;
	const int32_t first = keeps_end ? slack : (int32_t) random_below(&trainer->random, slack + 1);

	return (GruExample){trainer->frames != NULL ? &trainer->frames[row] : &set->rows[row],
	                    first,
	                    length,
	                    set->targets == NULL ? (GruTarget){set->classes[row]}
	                                         : (GruTarget){-1, set->targets[row]},
	                    {random_bits(&trainer->random)},
	                    trainer->frames == NULL && stride > 1};
}

static void
prepare_assessment(Trainer *trainer)
{
	RowList *assessed = &trainer->assessed;

	*assessed = trainer->held_out;
	if (assessed->count == 0)
	{
		assessed->rows = random_permutation(&trainer->random, trainer->set->n_rows);
		assessed->count = LESSER(trainer->set->n_rows, CALIBRATION_ROWS);
	}
	host_require(2 * sizeof(double) * assessed->count * trainer->network->shape.n_outputs,
	             "the scores of held-out rows");
	trainer->outputs =
	    NEW_ARRAY((size_t) assessed->count * trainer->network->shape.n_outputs, double);
	trainer->kept_scores =
	    NEW_ARRAY((size_t) assessed->count * trainer->network->shape.n_outputs, double);
	trainer->assessed_examples = NEW_ARRAY(assessed->count, GruExample);
	trainer->assessed_classes = NEW_ARRAY(assessed->count, int32_t);
	for (int32_t i = 0; i < assessed->count; i++)
	{
		trainer->assessed_examples[i] = make_example(trainer, assessed->rows[i], 0);
		trainer->assessed_classes[i] = trainer->set->classes[assessed->rows[i]];
	}
}

/* Noise in training shrinks a regression towards the mean.  This is the slope that undoes it. */
static double
regression_factor(const Trainer *trainer)
{
	/* As if a few typical rows had been predicted exactly, which keeps the slope near 1. */
	double products = SLOPE_PRIOR_ROWS;
	double squares = SLOPE_PRIOR_ROWS;

	for (int32_t i = 0; i < trainer->assessed.count; i++)
	{
		products += trainer->outputs[i] * trainer->assessed_examples[i].truth.target;
		squares += trainer->outputs[i] * trainer->outputs[i];
	}
	return CLAMP(products / squares, 0, MAX_SLOPE);
}

/* Whether enough rows of every label are assessed.  A regressor has no labels. */
static bool
assesses_every_label(const Trainer *trainer)
{
	int32_t counts[MAX_LABELS] = {0};

	for (int32_t i = 0; i < trainer->assessed.count; i++)
		counts[trainer->set->classes[trainer->assessed.rows[i]]]++;
	for (int32_t k = 0; k < trainer->set->schema->n_labels; k++)
		if (counts[k] < MIN_HELD_OUT_OF_LABEL)
			return false;
	return true;
}

typedef struct Assessment
{
	double calibration;
	double loss; /* the mean, after calibration */
	double standard_error;
} Assessment;

static Assessment
assess(Trainer *trainer)
{
	const int32_t count = trainer->assessed.count;
	const int32_t n_outputs = trainer->network->shape.n_outputs;
	Assessment assessment = {1};
	double squares = 0;

	gru_optimizer_evaluate(trainer->optimizer, trainer->assessed_examples, count, trainer->outputs);
	assessment.calibration = trainer->set->targets == NULL
	                             ? calibration_factor(trainer->outputs, trainer->assessed_classes,
	                                                  count, n_outputs, NULL)
	                             : regression_factor(trainer);
	for (int64_t i = 0; i < count; i++)
	{
		double outputs[MAX_LABELS];

		for (int32_t k = 0; k < n_outputs; k++)
			outputs[k] = trainer->outputs[i * n_outputs + k] *= assessment.calibration;

		const double loss = gru_loss(trainer->assessed_examples[i].truth, 0, n_outputs, outputs);

		assessment.loss += loss / count;
		squares += loss * loss / count;
	}
	assessment.standard_error =
	    sqrt(GREATER(squares - assessment.loss * assessment.loss, 0) / count);
	return assessment;
}

/* The one-cycle schedule, as a share of the peak rate: a linear warm-up, then a cosine decay. */
static double
cycle_rate(double position)
{
	if (position < WARM_UP_SHARE)
		return position / WARM_UP_SHARE;
	return 0.5 + 0.5 * cos(M_PI * (position - WARM_UP_SHARE) / (1 - WARM_UP_SHARE));
}

static Update
plan_update(Trainer *trainer, RowList batch, int32_t slot, double rate)
{
	GruExample *examples = trainer->examples + (int64_t) slot * trainer->recipe->batch_size;

	ASSERT(batch.count <= trainer->recipe->batch_size);
	for (int32_t i = 0; i < batch.count; i++)
		examples[i] = make_example(trainer, batch.rows[i], trainer->recipe->trim);
	return (Update){examples, batch.count, rate};
}

/* Runs one of a cycle's epochs.  Returns false if training has diverged. */
static bool
run_epoch(Trainer *trainer, RowList rows, int32_t epoch, int32_t n_epochs, double peak_rate)
{
	const GruRecipe *recipe = trainer->recipe;
	MemoryScope *scope = scope_enter();
	const Batches batches = gru_batches(trainer->set, rows, recipe, &trainer->random);
	char stage[64];
	double loss = 0;

	snprintf(stage, sizeof(stage), "epoch %d of %d", trainer->n_epochs + 1, recipe->epochs);
	for (int32_t first = 0; first < batches.count; first += UPDATES_AT_ONCE)
	{
		const int32_t count = LESSER(batches.count - first, UPDATES_AT_ONCE);
		Update updates[UPDATES_AT_ONCE];

		host_progress(stage, (trainer->n_epochs + (double) first / batches.count) / recipe->epochs);
		for (int32_t i = 0; i < count; i++)
		{
			const double done = (first + i + 0.5) / batches.count;
			const double height = recipe->one_cycle ? cycle_rate((epoch + done) / n_epochs) : 1;

			updates[i] = plan_update(trainer, batches.batches[first + i], i, height * peak_rate);
		}
		gru_optimizer_update(trainer->optimizer, updates, count);
		for (int32_t i = 0; i < count; i++)
			loss += updates[i].loss;
	}
	scope_leave(scope);
	trainer->losses[trainer->n_epochs++] = loss / rows.count;
	return loss / rows.count <= trainer->divergence_loss;
}

/*
 * Trains with early stopping.  The validation loss of a few rows is noisy, and later epochs gain
 * from their lower learning rate.  So this keeps the last epoch whose loss is within a standard
 * error of the best.
 */
static bool
run_first_cycle(Trainer *trainer, int32_t n_epochs, double rate)
{
	const int32_t patience = GREATER(MIN_PATIENCE, trainer->recipe->one_cycle ? n_epochs / 2 : 0);
	Assessment best = {.loss = INFINITY};

	for (int32_t epoch = 0; epoch < n_epochs && epoch - trainer->kept_epoch < patience; epoch++)
	{
		if (!run_epoch(trainer, trainer->training, epoch, n_epochs, rate))
			return false;
		if (trainer->held_out.count > 0)
		{
			const Assessment assessment = assess(trainer);

			trainer->validation_losses[trainer->n_validations++] = assessment.loss;
			if (assessment.loss < best.loss)
				best = assessment;
			if (assessment.loss >
			    best.loss + GREATER(best.standard_error, assessment.standard_error))
				continue;
			trainer->calibration = assessment.calibration;
			memcpy(trainer->kept_scores, trainer->outputs,
			       sizeof(double) * trainer->assessed.count * trainer->network->shape.n_outputs);
		}
		trainer->kept_epoch = epoch + 1;
		memcpy(trainer->kept, trainer->network->parameters,
		       trainer->network->n_parameters * sizeof(float));
	}
	gru_optimizer_restart(trainer->optimizer, trainer->kept);
	return true;
}

static bool
run_cycles(Trainer *trainer, double rate)
{
	const GruRecipe *recipe = trainer->recipe;

	/* Whole groups are held out, which may be far more than the recipe's share. */
	const bool has_last_cycle =
	    recipe->one_cycle &&
	    trainer->held_out.count >= MIN_VALIDATION_FOR_LAST_CYCLE * trainer->all.count;
	const int32_t planned = has_last_cycle ? (int32_t) (LAST_CYCLE_SHARE * recipe->epochs) : 0;

	trainer->n_epochs = trainer->n_validations = trainer->kept_epoch = 0;
	if (!run_first_cycle(trainer, recipe->epochs - planned, rate))
		return false;

	/* A network that stopped early overfits quickly, so shorten its last cycle in proportion. */
	const int32_t n_epochs = planned * trainer->kept_epoch / (recipe->epochs - planned);

	for (int32_t epoch = 0; epoch < n_epochs; epoch++)
		if (!run_epoch(trainer, trainer->all, epoch, n_epochs, LAST_CYCLE_RATE * rate))
			return false;
	return true;
}

/*
 * The loss before training.  A fresh network has that of guessing, which is 1 for targets of unit
 * variance.  One that is fine-tuned may do worse on the new rows, so its loss is measured.
 */
static double
starting_loss(Trainer *trainer, bool tuning)
{
	const double baseline = GREATER(1, log(trainer->network->shape.n_outputs));

	if (!tuning)
		return baseline;
	run_epoch(trainer, trainer->all, 0, 1, 0);
	return GREATER(baseline, trainer->losses[0]);
}

/*
 * Label smoothing and noise shrink a network's outputs, and a factor above 1 undoes that.  If a
 * fine-tuning started with that factor in its weights, it would shrink them again.
 */
static double
inherited_calibration(const Extractor *prior)
{
	return GREATER(((const Predictor *) prior->state)->calibration, 1);
}

/* Returns the factor of the outputs, and hands the held-out scores on to the task. */
static double
settle_calibration(Trainer *trainer, Fit *fit)
{
	const RowList held_out = trainer->held_out;

	/* Held-out rows that all but miss a label would undo what the prior knew of it. */
	if (fit->prior != NULL && (held_out.count == 0 || !assesses_every_label(trainer)))
		return inherited_calibration(fit->prior);

	/* Training rows can show that a network is overconfident, but never underconfident. */
	if (held_out.count == 0)
		return fmin(assess(trainer).calibration, 1);
	fit->held_out = (HeldOut){held_out.count, held_out.rows, trainer->kept_scores, *fit->set};
	return trainer->calibration;
}

static void
report_training(const Trainer *trainer, double rate, Writer *facts)
{
	write_setting(facts, "loss", (SettingValue) LIST_VALUE(trainer->losses, trainer->n_epochs));
	if (rate != trainer->recipe->learning_rate)
		write_setting_number(facts, "reduced_learning_rate", rate);
	if (trainer->held_out.count == 0)
		return;
	write_setting(facts, "validation_loss",
	              (SettingValue) LIST_VALUE(trainer->validation_losses, trainer->n_validations));
	write_setting_number(facts, "kept_epoch", trainer->kept_epoch);
}

double
gru_train(Fit *fit, const Network *network, const GruRecipe *recipe)
{
	Trainer trainer = {fit->set, network, recipe, .random = random_start(fit->seed, 1)};
	double rate = recipe->learning_rate;

	trainer.optimizer =
	    gru_optimizer(network, recipe, longest_example(fit->set, network->shape.stride));
	if (network->shape.stride >= MIN_STORED_STRIDE)
		store_frames(&trainer);
	split_rows(&trainer);
	prepare_assessment(&trainer);
	host_require(2 * sizeof(float) * network->n_parameters, "copies of the network");

	const float *start = mem_copy(network->parameters, network->n_parameters, sizeof(float));

	trainer.kept = NEW_ARRAY(network->n_parameters, float);
	trainer.examples = NEW_ARRAY((size_t) UPDATES_AT_ONCE * recipe->batch_size, GruExample);
	trainer.losses = NEW_ARRAY(recipe->epochs, double);
	trainer.validation_losses = NEW_ARRAY(recipe->epochs, double);
	trainer.divergence_loss = DIVERGED * starting_loss(&trainer, fit->prior != NULL);
	for (int32_t attempt = 1; !run_cycles(&trainer, rate); attempt++)
	{
		if (attempt == MAX_ATTEMPTS)
			raise_error(ERROR_DATA,
			            "Lower \"learning_rate\", and look for wild values in the rows.",
			            "training diverged at every learning rate from %g down to %g",
			            recipe->learning_rate, rate);
		rate *= RATE_AFTER_DIVERGENCE;
		gru_optimizer_restart(trainer.optimizer, start);
	}
	report_training(&trainer, rate, fit->facts);
	return settle_calibration(&trainer, fit);
}
