(* Logarithms have no enclosure at 0, so a power moves its base off 0, at a cost that is bounded here. *)
Lemma off_zero b f d : 0 < f <= 1 -> 0 < d ->
  exists r, 0 <= r <= Rpower d f /\ Rabs b * Rpower (Rabs b) (f - 1) = Rpower (Rabs b + d) f - r.
Proof.
  intros Hf Hd. generalize (Rabs b) (Rabs_pos b). intros t Ht.
  assert (peel : forall s, 0 < s -> Rpower s f = s * Rpower s (f - 1)).
  { intros s Hs. rewrite <- (Rpower_1 s) at 2 by easy. rewrite <- Rpower_plus. f_equal. ring. }
  assert (falls : forall s, 0 < s <= t + d -> Rpower (t + d) (f - 1) <= Rpower s (f - 1)).
  { intros s Hs. replace (f - 1) with (- (1 - f)) by ring. rewrite 2!Rpower_Ropp.
    apply Rinv_le_contravar; [apply exp_pos | apply Rle_Rpower_l; lra]. }
  exists (Rpower (t + d) f - t * Rpower t (f - 1)). split; [| ring].
  destruct Ht as [Ht | <-].
  - split.
    + rewrite <- peel by easy. generalize (Rle_Rpower_l t (t + d) f). lra.
    + rewrite (peel d), (peel (t + d)) by lra.
      assert (near := falls t ltac:(lra)). assert (far := falls d ltac:(lra)). nra.
  - rewrite Rplus_0_l. generalize (exp_pos (f * ln d)). unfold Rpower. lra.
Qed.

Ltac move_off_zero :=
  repeat match goal with |- context [Rabs ?b * Rpower (Rabs ?b) (?f - 1)] =>
    let r := fresh "r" in let E := fresh in
    destruct (off_zero b f (exp (-60 / f))) as (r & ? & E); [split; first [lra | interval] | apply exp_pos | rewrite E; clear E]
  end.

Ltac constants := first [lra | interval | interval with (i_prec 200)].
(* Interval follows a cancellation only within one side of an inequality. *)
Ltac one_side :=
  repeat match goal with |- _ /\ _ => split end;
  lazymatch goal with |- Rabs _ <= ?bound => try lazymatch bound with context [Rabs] => apply Rminus_le end | _ => apply Rminus_le end.

(* Machine floats are tried first, since they are many times as fast. *)
Ltac by_slopes x := interval with (i_bisect x, i_autodiff x, i_depth 600).
Ltac by_series x := interval with (i_bisect x, i_taylor x, i_degree 8, i_depth 50).
Ltac precisely x :=
  first [ interval with (i_bisect x, i_taylor x, i_degree 8, i_depth 50, i_prec 120)
        | interval with (i_bisect x, i_autodiff x, i_depth 600, i_prec 120) ].
Ltac straight x := first [by_slopes x | precisely x].
Ltac smoothly x a b :=
  first [ by_series x
        | destruct (Rle_or_lt x a) as [? | ?%Rlt_le]; [| destruct (Rle_or_lt x b) as [? | ?%Rlt_le]];
          first [by_series x | straight x] ].

