/*
 * rival_test.c
 *	  An explanation weighs its label against the likeliest other one.
 */
#include "support.h"

#include "model/predict.h"

/* The log-odds are 4, 1 and 0.5 * 3 + 1: the third label has the lowest score, but comes second. */
static void
the_rival_goes_by_calibrated_scores(void **state)
{
	static const double gains_biases_and_weights[] = {1, 1, 3, 0, 0, 1, 0, 0, 0};
	const Answer answer = {.scores = (const double[]){4, 1, 0.5}};
	Model model = {.task = &classification_task, .schema.n_labels = 3};
	Writer out = writer_start();

	write_doubles(&out, gains_biases_and_weights, COUNT_OF(gains_biases_and_weights));

	Reader in = reader_of(&out);

	model.calibration = classification_task.load(&model.schema, &in);
	assert_int_equal(answer_rival(&model, &answer, 0), 2);
	assert_int_equal(answer_rival(&model, &answer, 2), 0);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(the_rival_goes_by_calibrated_scores),
	};

	return RUN_TESTS(tests);
}
